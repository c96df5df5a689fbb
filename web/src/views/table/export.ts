// What the screen shows of a table, as a file.
import { cellPixels, labels, leftMargin, paint, type Scene, TOP_MARGIN, type Viewport } from "./paint.ts";

const PAPER = "#fff";
const INK = "#5b6773";
/** The pixels of a file for each of the page's. */
const DENSITY = 2;

export function asPng(scene: Scene, view: Viewport): Promise<Blob> {
  const canvas = document.createElement("canvas");
  const context = paint(canvas, scene, view, { density: DENSITY, ink: INK });
  context.globalCompositeOperation = "destination-over";
  context.fillStyle = PAPER;
  context.fillRect(0, 0, scene.width, scene.height);
  return new Promise((resolve) => canvas.toBlob((blob) => resolve(blob!)));
}

function element(name: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): Element {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  Object.entries(attributes).forEach(([key, value]) => made.setAttribute(key, String(value)));
  made.append(...children);
  return made;
}

/** The cells are an image in it, since there may be millions; the labels are text. */
export function asSvg(scene: Scene, view: Viewport): string {
  const { width, height } = scene;
  const pixels = cellPixels(scene, view, DENSITY);
  const canvas = Object.assign(document.createElement("canvas"), { width: pixels.width, height: pixels.height });
  canvas.getContext("2d")!.putImageData(pixels, 0, 0);
  const cells = element("image", {
    x: leftMargin(scene.plane),
    y: TOP_MARGIN,
    width: pixels.width / DENSITY,
    height: pixels.height / DENSITY,
    "image-rendering": "pixelated",
    href: canvas.toDataURL(),
  });
  const texts = labels(scene, view, INK).map(({ text, x, y, size, ink, isRightAligned }) =>
    element("text", { x, y, fill: ink, "font-size": size, "text-anchor": isRightAligned ? "end" : "middle" }, text),
  );
  const lettering = element("g", { "font-family": "monospace", "dominant-baseline": "central" });
  texts.forEach((text) => lettering.append(text));
  const svg = element("svg", { width, height }, element("rect", { width, height, fill: PAPER }), cells, lettering);
  return new XMLSerializer().serializeToString(svg);
}
