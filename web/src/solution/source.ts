// Reads a solution, and tells a function of the input's fields from a program that reads its input.
import { type AnyNode, type Options, parse, type Program, type Token, tokTypes } from "acorn";
import { Halt } from "./halt.ts";

/** The names by which JavaScript reads standard input. */
const READERS = /^(stdin|openStdin|readFile(Sync)?|readSync|createReadStream|createInterface|read[lL]ine|prompt)$/;

export interface Source {
  text: string;
  tree: Program;
  /** Each name in the code, as often as it stands there. */
  names: string[];
}

interface ParseError extends SyntaxError {
  pos: number;
  loc: { line: number };
}

function parsed(text: string, options: Partial<Options>): Source {
  const tokens: Token[] = [];
  const tree = parse(text, { ecmaVersion: "latest", onToken: tokens, ...options });
  const names = tokens.filter(({ type }) => type === tokTypes.name).map(({ start, end }) => text.slice(start, end));
  return { text, tree, names };
}

/** Throws a `Halt` with the line of a syntax error. */
export function readSource(written: string): Source {
  const text = written.replace(/^\uFEFF?#!.*/, "");
  const attempts = [
    () => parsed(text, { sourceType: "module" }),
    () => parsed(text, { sourceType: "script", allowReturnOutsideFunction: true }),
    // A function without a name is no statement.
    ...(/^\s*(async\s+)?function\s*\(/.test(text) ? [() => parsed(`module.exports = ${text}`, {})] : []),
  ];
  let furthest: ParseError | undefined;
  for (const attempt of attempts) {
    try {
      return attempt();
    } catch (error) {
      if (!furthest || (error as ParseError).pos >= furthest.pos) {
        furthest = error as ParseError;
      }
    }
  }
  const { message, loc } = furthest!;
  const what = message.replace(/ \(\d+:\d+\)$/, "");
  const line = text.split("\n")[loc.line - 1]?.trim() ?? "";
  throw new Halt("unsupported", `Syntax error on line ${loc.line}: ${what}. The page runs plain JavaScript.\n${line}`);
}

export function isFunctionNode(node: AnyNode | null | undefined): boolean {
  return node?.type === "FunctionExpression" || node?.type === "ArrowFunctionExpression";
}

function functionsDeclaredBy(node: AnyNode | null | undefined): string[] {
  switch (node?.type) {
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration":
      return functionsDeclaredBy(node.declaration);
    case "FunctionDeclaration":
      return node.id ? [node.id.name] : [];
    case "VariableDeclaration":
      return node.declarations.flatMap(functionsDeclaredBy);
    case "VariableDeclarator":
      return node.id.type === "Identifier" && isFunctionNode(node.init) ? [node.id.name] : [];
    default:
      return [];
  }
}

/** `solve`; or else the last function that no code outside it mentions; or else the last. */
export function mainName({ tree, text, names }: Source): string | undefined {
  const declared = tree.body.flatMap((node) => functionsDeclaredBy(node).map((name) => ({ name, node })));
  const isUnused = ({ name, node }: (typeof declared)[0]) => {
    const inside = text.slice(node.start, node.end).match(/[\w$]+/g) ?? [];
    return names.filter((own) => own === name).length <= inside.filter((own) => own === name).length;
  };
  return (declared.find(({ name }) => name === "solve") ?? declared.findLast(isUnused) ?? declared.at(-1))?.name;
}

export function isProgram(source: Source): boolean {
  const { names } = source;
  const onlyPrints = !mainName(source) && names.includes("console") && !names.includes("exports");
  const isExpression = source.tree.body.some(
    (node) => node.type === "ExpressionStatement" && isFunctionNode(node.expression),
  );
  return names.some((name) => READERS.test(name)) || (onlyPrints && !isExpression);
}
