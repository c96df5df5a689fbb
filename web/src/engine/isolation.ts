// Z3 needs cross-origin isolation. On a static host a service worker adds the headers for it, from the next load on.

const WANTED = "zug.z3";

/** Whether the user has asked for Z3 in this tab, and it can run. */
export function isZ3Allowed(): boolean {
  return crossOriginIsolated && sessionStorage.getItem(WANTED) !== null;
}

/** Returns at once if the page is isolated, and else reloads it. */
export async function allowZ3(): Promise<void> {
  const hasTried = sessionStorage.getItem(WANTED) !== null;
  sessionStorage.setItem(WANTED, "yes");
  if (crossOriginIsolated) {
    return;
  }
  if (!("serviceWorker" in navigator) || (hasTried && navigator.serviceWorker.controller)) {
    throw new Error("Z3 needs a page that comes over HTTPS, and a browser window that allows service workers.");
  }
  await navigator.serviceWorker.register("coi-serviceworker.js");
  await navigator.serviceWorker.ready;
  location.reload();
}
