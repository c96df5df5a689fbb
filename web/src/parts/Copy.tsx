import type { JSX } from "preact";
import { useState } from "preact/hooks";

export function Copy({ label, text }: { label: string; text(): string }): JSX.Element {
  const [isCopied, setCopied] = useState(false);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text());
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      prompt("The browser keeps this page from the clipboard. Copy it from here:", text());
    }
  };
  return (
    <button onClick={copy} aria-live="polite">
      {isCopied ? "Copied" : label}
    </button>
  );
}
