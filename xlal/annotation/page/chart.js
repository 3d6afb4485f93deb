// Held-out F1 against labelled words, with its interval and the zero-shot level.

const [WIDTH, HEIGHT, LEFT, BOTTOM, EDGE] = [520, 200, 34, 36, 14];

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function chart(curve) {
  const low = 10 * Math.floor(Math.min(...curve.map((point) => point.f1.interval[0])) / 10);
  const high = Math.max(10 * Math.ceil(Math.max(...curve.map((point) => point.f1.interval[1])) / 10), low + 10);
  const last = curve.at(-1);
  const x = (words) => LEFT + ((WIDTH - LEFT - 2 * EDGE) * words) / last.words;
  const y = (f1) => EDGE + ((HEIGHT - BOTTOM - EDGE) * (high - f1)) / (high - low);
  const points = (f1) => curve.map((point) => `${x(point.words)},${y(f1(point.f1))}`);
  const text = (atX, atY, anchor, content) => shape("text", { x: atX, y: atY, "text-anchor": anchor }, content);
  const level = y(curve[0].f1.value);
  return shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Held-out F1 against labelled words" },
    shape("polygon", { class: "band", points: [...points((f1) => f1.interval[0]), ...points((f1) => f1.interval[1]).reverse()].join(" ") }),
    shape("line", { class: "level", x1: x(0), x2: x(last.words), y1: level, y2: level }),
    shape("polyline", { class: "line", points: points((f1) => f1.value).join(" ") }),
    ...curve.map((point) => shape("circle", { cx: x(point.words), cy: y(point.f1.value), r: 3.5 })),
    ...[low, (low + high) / 2, high].map((f1) => text(LEFT - 8, y(f1) + 4, "end", f1)),
    ...[0, last.words].map((words) => text(x(words), HEIGHT - BOTTOM + 18, "middle", words.toLocaleString("en"))),
    text(x(last.words / 2), HEIGHT - BOTTOM + 18, "middle", "labelled words"),
    text(x(last.words), level + (level > HEIGHT - BOTTOM - 15 ? -5 : 15), "end", "zero-shot"),
  );
}
