// A chart in SVG, drawn anew for each frame at the size that the page gives it. CSS colours it.

const MARGIN = { left: 58, right: 10, top: 20, bottom: 36 };
const TICK_ROOM = { x: 42, y: 36 }; // Pixels.

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export class Chart {
  /** `x` and `y` are axes, each with a `title`. */
  constructor(svg, x, y) {
    Object.assign(this, { svg, x, y });
    this.width = Math.max(1, svg.clientWidth - MARGIN.left - MARGIN.right);
    this.height = Math.max(1, svg.clientHeight - MARGIN.top - MARGIN.bottom);
    this.outside = shape("g", { transform: `translate(${MARGIN.left} ${MARGIN.top})` });
    this.inside = shape("svg", { width: this.width, height: this.height }); // A nested SVG clips its content.
    this.#drawAxes();
    this.outside.append(this.inside);
    svg.replaceChildren(this.outside);
  }

  /** A line through the points. It breaks where one has no place on the axes. */
  line(name, xs, ys) {
    this.inside.append(shape("path", { class: `line ${name}`, d: this.#path(xs, ys) }));
  }

  area(name, xs, ys) {
    this.inside.append(shape("path", { class: `area ${name}`, d: `${this.#path(xs, ys)}V${this.height}H0Z` }));
  }

  rug(xs) {
    const d = xs.map((x) => `M${this.#across(x).toFixed(1)} ${this.height}v-10`).join("");
    this.inside.append(shape("path", { class: "rug", d }));
  }

  dot(name, x, y) {
    const [cx, cy] = [this.#across(x), this.#down(y)];
    if (cy >= 0 && cy <= this.height) this.outside.append(shape("circle", { class: `dot ${name}`, cx, cy, r: 4.5 }));
  }

  /** A vertical line, named above the chart. */
  mark(x, text) {
    const across = this.#across(x);
    this.outside.append(shape("path", { class: "mark", d: `M${across} -2V${this.height}` }));
    this.#text(text, Math.min(across, this.width - 24), -7, "middle", { class: "mark-name" });
  }

  /** How far along the x axis a pointer is, from 0 to 1. */
  placeOf({ clientX }) {
    return (clientX - this.svg.getBoundingClientRect().left - MARGIN.left) / this.width;
  }

  #across(x) {
    return this.x.place(x) * this.width;
  }

  #down(y) {
    return y === null ? NaN : (1 - this.y.place(y)) * this.height;
  }

  #path(xs, ys) {
    const far = 1e3 * this.height; // Browsers lose a line whose points are much further off than this.
    const downs = ys.map((y) => this.#down(y));
    const steps = downs.map((down, place) => {
      if (!Number.isFinite(down)) return "";
      const move = Number.isFinite(downs[place - 1]) ? "L" : "M";
      return `${move}${this.#across(xs[place]).toFixed(1)} ${Math.max(down, -far).toFixed(1)}`;
    });
    return steps.join("");
  }

  #text(text, x, y, anchor, attributes = {}) {
    this.outside.append(shape("text", { x, y, "text-anchor": anchor, ...attributes }, text));
  }

  #drawAxes() {
    const { width, height } = this;
    let grid = "";
    for (const { value, text } of this.x.ticks(width / TICK_ROOM.x)) {
      grid += `M${this.#across(value)} 0V${height}`;
      this.#text(text, this.#across(value), height + 16, "middle");
    }
    for (const { value, text } of this.y.ticks(height / TICK_ROOM.y)) {
      grid += `M0 ${this.#down(value)}H${width}`;
      this.#text(text, -6, this.#down(value) + 4, "end");
    }
    this.#text(this.x.title, width / 2, height + 32, "middle");
    this.#text(this.y.title, -height / 2, 10 - MARGIN.left, "middle", { transform: "rotate(-90)" });
    this.outside.append(shape("path", { class: "grid", d: grid }));
    this.outside.append(shape("path", { class: "axis", d: `M0 0V${height}H${width}` }));
  }
}
