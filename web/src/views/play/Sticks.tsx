import type { JSX } from "preact";
import type { Heap } from "./heaps.ts";

interface Props {
  heaps: Heap[];
  /** Whether some move leaves `left` sticks of the heap. */
  canLeave(heap: number, left: number): boolean;
  onPick(heap: number, left: number): void;
}

export function Sticks({ heaps, canLeave, onPick }: Props): JSX.Element {
  return (
    <div class="heaps">
      {heaps.map(({ name, size }, heap) => (
        <div class="heap" key={heap} role="group" aria-label={`Heap ${heap + 1}`}>
          <code>
            {name}={size}
          </code>
          <span>
            {Array.from({ length: size }, (_, left) => (
              <button
                key={left}
                class="stick"
                aria-label={`Leave ${left} in heap ${heap + 1}`}
                disabled={!canLeave(heap, left)}
                onClick={() => onPick(heap, left)}
              />
            ))}
          </span>
        </div>
      ))}
    </div>
  );
}
