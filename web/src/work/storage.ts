// Local storage, which a browser may refuse at any time, even to look at.

export function read(key: string, area: "localStorage" | "sessionStorage" = "localStorage"): string | undefined {
  try {
    return window[area].getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Whether it has been written. */
export function write(key: string, text: string, area: "localStorage" | "sessionStorage" = "localStorage"): boolean {
  try {
    window[area].setItem(key, text);
    return true;
  } catch {
    return false;
  }
}

export function erase(key: string): void {
  if (read(key) !== undefined) {
    localStorage.removeItem(key);
  }
}

/** The rest of each key that begins with `prefix`, in order. */
export function keysAfter(prefix: string): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return keys.map((key) => key.slice(prefix.length)).toSorted();
  } catch {
    return [];
  }
}
