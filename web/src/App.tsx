import type { JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import { Course } from "./learn/Course.tsx";
import { Header } from "./parts/Header.tsx";
import { type Desk, useDesk } from "./work/desk.ts";
import { forgetKept } from "./work/kept.ts";
import * as storage from "./work/storage.ts";
import { Workbench } from "./Workbench.tsx";

const LEARNING = "zug.v1.learning";

function Banners({ desk }: { desk: Desk }): JSX.Element {
  const { notice } = desk;
  return (
    <>
      {desk.isAtRisk && (
        <p class="banner" role="alert">
          This browser does not keep your work. Download it, or copy its link, before you leave.
        </p>
      )}
      {notice && (
        <p class="banner" role="alert">
          {notice.text} {notice.undo && <button onClick={notice.undo}>Undo</button>}{" "}
          <button onClick={() => desk.tell(undefined)}>Dismiss</button>
        </p>
      )}
    </>
  );
}

/** Keeps the header, and with it the ways to the user's work, if something below it cannot be drawn. */
function Guard({ children }: { children: JSX.Element }): JSX.Element {
  const [error, reset] = useErrorBoundary(reportError);
  const retry = () => {
    forgetKept();
    reset();
  };
  if (!error) {
    return children;
  }
  return (
    <p class="banner" role="alert">
      The page has failed, which is a bug ({String(error)}). Your games are safe.{" "}
      <button onClick={retry}>Try again</button>
    </p>
  );
}

export function App(): JSX.Element {
  const desk = useDesk();
  const [isLearning, setLearning] = useState(() => storage.read(LEARNING, "sessionStorage") === "true");
  const learn = (wanted: boolean) => {
    storage.write(LEARNING, String(wanted), "sessionStorage");
    setLearning(wanted);
  };
  useLayoutEffect(() => {
    if (desk.opened > 0) {
      learn(false);
    }
  }, [desk.opened]);

  return (
    <>
      <Header desk={desk} isLearning={isLearning} onLearn={learn} />
      <Banners desk={desk} />
      <Guard key={`${desk.opened} ${isLearning}`}>
        {isLearning ? (
          <Course onOpen={(work) => desk.receive(work)} />
        ) : (
          <Workbench work={desk.work} change={(fields) => desk.change(fields)} />
        )}
      </Guard>
    </>
  );
}
