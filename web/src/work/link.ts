// A link is `#v1.` and the work as JSON, compressed. Being in the fragment, it is never sent to a server.
import lz from "lz-string";
import { type Work, workOf } from "./work.ts";

const VERSION = "1";

export function linkTo(work: Work): string {
  return new URL(`#v${VERSION}.${lz.compressToEncodedURIComponent(JSON.stringify(work))}`, location.href).href;
}

/** `undefined` if the fragment is no link to a game. Throws if it is one that cannot be read. */
export function workInFragment(fragment: string): Work | undefined {
  const [, version, packed] = /^#v(\d+)\.(.*)$/s.exec(fragment) ?? [];
  if (packed === undefined) {
    return undefined;
  }
  if (version !== VERSION) {
    throw new Error("This link was made by a later version of the playground.");
  }
  try {
    return workOf(JSON.parse(lz.decompressFromEncodedURIComponent(decodeURIComponent(packed))));
  } catch {
    throw new Error("This link is damaged. Was its end cut off when it was copied?");
  }
}
