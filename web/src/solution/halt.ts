/** How a run has ended, in the words that `engine/src/host.rs` reads. Any other text names a failure. */
export type Ending = "success" | "hung" | "flooded" | "unsupported" | (string & {});

/** Ends a run. The solution may catch it, which changes nothing. */
export class Halt extends Error {
  constructor(
    readonly ending: Ending,
    details = "",
  ) {
    super(details);
  }

  /** No verdict at all: what stands in the way is this page's. */
  static unsupported(why: string): Halt {
    return new Halt("unsupported", `The page cannot run this here, so there is no verdict: ${why}.`);
  }
}
