import { useReducer } from "preact/hooks";

/** For a component that shows what lives outside it. */
export function useRedraw(): () => void {
  return useReducer<number, void>((count) => count + 1, 0)[1];
}
