// The engine waits for each run without returning to the browser, and nothing can interrupt it. So a solution is
// rewritten, line for line: `async` functions become generators that `Loop` drives, and loops and calls burn fuel.
import type * as acorn from "acorn";
import { ancestor } from "acorn-walk";
import MagicString from "magic-string";
import { Halt } from "./halt.ts";
import { entryPoints, isFunctionNode, type Source } from "./source.ts";

const BURN = "--$fuel < 0 && ($fuel = $loop.refuel())";

/** These give the browser's own promises, which no `Loop` can wait for, or are not among its own. */
const FOREIGN_PROMISES = ["fromAsync", "withResolvers", "WebAssembly"];

type Loop = acorn.ForStatement | acorn.ForInStatement | acorn.WhileStatement | acorn.DoWhileStatement;

class Rewriter {
  readonly code: MagicString;
  /** Whether it has what only a module may have. */
  isModule = false;

  constructor(private readonly text: string) {
    this.code = new MagicString(text);
  }

  private quote({ start, end }: acorn.Node): string {
    return this.text.slice(start, end);
  }

  private wrap({ start, end }: acorn.Node, before: string, after: string): void {
    this.code.prependRight(start, before).appendLeft(end, after);
  }

  /** The lines below keep their numbers. */
  private replace(start: number, end: number, text: string): void {
    this.code.update(start, end, text + this.text.slice(start, end).replace(/[^\n]/g, ""));
  }

  private dropAsync(node: acorn.Function, parent: acorn.AnyNode): void {
    const isMethod = parent.type === "MethodDefinition" || (parent.type === "Property" && parent.method);
    const start = isMethod && parent.value === node ? parent.start : node.start;
    const [head] = /^(static\s+)?async(\s*(function)?\s*\*)?/.exec(this.text.slice(start))!;
    this.replace(start, start + head.length, head.replace(/async|\*/g, " "));
  }

  function(node: acorn.Function, parent: acorn.AnyNode): void {
    const { body } = node;
    const driver = node.generator ? "$loop.generate" : "$loop.drive";
    const [open, close] = node.async ? [`${driver}(function* () {`, "}.apply(this, arguments))"] : ["", ""];
    if (node.async) {
      this.dropAsync(node, parent);
    }
    if (body.type !== "BlockStatement") {
      this.wrap(body, node.async ? `${open} return (${BURN}, ` : `(${BURN}, `, `)${close}`);
      return;
    }
    const directive = body.body.findLast((statement) => "directive" in statement);
    this.code.appendLeft(directive?.end ?? body.start + 1, `;${BURN};${node.async ? `return ${open}` : ""}`);
    this.code.prependRight(body.end - 1, close);
  }

  await(node: acorn.AwaitExpression): void {
    // It begins with a name, since a bracket would call the line above if that has no semicolon.
    this.replace(node.start, node.start + "await".length, "$loop.resumed(yield $loop.wait(");
    this.code.appendLeft(node.end, "))");
  }

  loop({ body }: Loop): void {
    this.wrap(body, `{${BURN};`, "}");
  }

  forOf(node: acorn.ForOfStatement): void {
    if (!node.await) {
      this.wrap(node.body, `{${BURN};`, "}");
      return;
    }
    const keyword = this.text.indexOf("await", node.start);
    const binding = `${this.quote(node.left)} = $step.value`;
    const bind = node.left.type === "VariableDeclaration" ? binding : `(${binding})`;
    this.replace(keyword, node.left.end, "(const $next");
    this.wrap(node.right, "$loop.steps(", ")");
    this.wrap(node.body, `{${BURN}; const $step = yield $loop.wait($next); if ($step.done) break; ${bind};`, "}");
  }

  import(node: acorn.ImportDeclaration): void {
    const required = `require(${this.quote(node.source)})`;
    const declare = (specifier: (typeof node.specifiers)[0]) =>
      specifier.type === "ImportSpecifier"
        ? `const { ${this.quote(specifier.imported)}: ${specifier.local.name} } = ${required};`
        : `const ${specifier.local.name} = ${required};`;
    this.replace(node.start, node.end, ";");
    this.code.prepend(node.specifiers.map(declare).join(""));
    this.isModule = true;
  }

  export(node: acorn.ExportNamedDeclaration | acorn.ExportDefaultDeclaration): void {
    const { declaration } = node;
    const isValue = node.type === "ExportDefaultDeclaration" && !("id" in node.declaration && node.declaration.id);
    const keywords = /^export\s*(default\b)?/.exec(this.quote(node))![0];
    this.replace(node.start, declaration ? node.start + keywords.length : node.end, isValue ? "module.exports =" : ";");
    this.isModule = true;
  }
}

function refuse(what: string): never {
  throw Halt.unsupported(`it uses ${what}`);
}

/** The text of a function of `$loop` and `globals`. That gives a generator, which returns the `entryPoints`. */
export function rewrite(source: Source, globals: string[]): string {
  const foreign = source.names.find(({ name }) => FOREIGN_PROMISES.includes(name));
  if (foreign) {
    refuse(`\`${foreign.name}\``);
  }
  const rewriter = new Rewriter(source.text);
  const loop = (node: Loop) => rewriter.loop(node);
  ancestor(source.tree, {
    Function: (node, _, ancestors) => rewriter.function(node, ancestors.at(-2) as acorn.AnyNode),
    AwaitExpression: (node) => rewriter.await(node),
    ForStatement: loop,
    ForInStatement: loop,
    WhileStatement: loop,
    DoWhileStatement: loop,
    ForOfStatement: (node) => rewriter.forOf(node),
    ImportDeclaration: (node) => rewriter.import(node),
    ExportNamedDeclaration: (node) => rewriter.export(node),
    ExportDefaultDeclaration: (node) => rewriter.export(node),
    ImportExpression: () => refuse("`import()`"),
    MetaProperty: ({ meta }) => meta.name === "import" && refuse("`import.meta`"),
    YieldExpression(node, _, ancestors) {
      const owner = ancestors.findLast((own) => "generator" in own) as acorn.Function;
      return node.delegate && owner.async && refuse("`yield*` in an async generator");
    },
  });
  for (const node of source.tree.body) {
    if (node.type === "ExpressionStatement" && isFunctionNode(node.expression)) {
      rewriter.code.prependRight(node.start, "module.exports = ");
    }
  }
  const saysStrict = source.tree.body.some((node) => "directive" in node && node.directive === "use strict");
  const strict = rewriter.isModule || saysStrict ? '"use strict";' : "";
  const body = `${strict}${rewriter.code}\n;return [${entryPoints(source)}];`;
  return `(function ($loop, ${globals.join(", ")}) { let $fuel = 0; return (function* () {${body}})(); })`;
}
