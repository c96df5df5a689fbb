// Z3 needs cross-origin isolation. On a static host a service worker adds the headers for it, from the next load on.

import * as storage from "../work/storage.ts";

const TRIED = "zug.z3";

/** Returns at once if the page is isolated, and else reloads it. */
export async function allowZ3(): Promise<void> {
  if (crossOriginIsolated) {
    return;
  }
  const hasTried = storage.read(TRIED, "sessionStorage") !== undefined;
  const canReload = storage.write(TRIED, "yes", "sessionStorage");
  if (!canReload || !("serviceWorker" in navigator) || (hasTried && navigator.serviceWorker.controller)) {
    throw new Error("Z3 needs a page that comes over HTTPS, and a window that allows storage and service workers.");
  }
  await navigator.serviceWorker.register("coi-serviceworker.js");
  await navigator.serviceWorker.ready;
  location.reload();
}
