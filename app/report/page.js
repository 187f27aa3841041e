const packed = Uint8Array.from(atob(document.getElementById("views").textContent), (c) => c.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const views = await new Response(unpacked).json();

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

const ink = { labelColor: "currentColor", titleColor: "currentColor", labelOpacity: 0.75, titleOpacity: 0.75 };

async function draw(cards, figure) {
  const card = add(cards, "div", { className: "card" });
  const save = add(card, "div", { className: "save" });
  const offer = (kind, makeUrl) => {
    add(save, "button", { textContent: kind.toUpperCase(), title: `Save as ${kind.toUpperCase()}` }).onclick = async () =>
      Object.assign(document.createElement("a"), { href: await makeUrl(), download: `${figure.name}.${kind}` }).click();
  };
  // The heading and the body were escaped when the report was written.
  add(card, "div", { innerHTML: figure.heading });
  const place = figure.chart && add(card, "div", { className: "chart" });
  add(card, "div", { innerHTML: figure.body });
  if (figure.csv) offer("csv", () => URL.createObjectURL(new Blob([figure.csv], { type: "text/csv" })));
  if (!place) return;
  // The width is known only when all the cards of the row are in place.
  await Promise.resolve();
  const options = { actions: false, renderer: "svg", config: { background: null, axis: ink, legend: ink } };
  const { view } = await vegaEmbed(place, { ...figure.chart, width: place.clientWidth }, options);
  new ResizeObserver(() => place.isConnected && view.width(place.clientWidth).runAsync()).observe(place);
  for (const kind of ["svg", "png"]) offer(kind, () => image(figure, kind));
}

async function image(figure, kind) {
  const framed = { ...figure.chart, ...figure.framing };
  const { view, finalize } = await vegaEmbed(document.createElement("div"), framed, { actions: false, renderer: "svg" });
  return view.toImageURL(kind, kind === "png" ? 2.5 : 1).finally(finalize);
}

// Each menu offers the values that exist with the choices to its left.
function show(element, wanted = {}) {
  let slices = views[element.dataset.view];
  element.replaceChildren();
  const menus = add(element, "div", { className: "menus" });
  for (const name of Object.keys(slices[0].choices)) {
    const values = [...new Set(slices.map((slice) => slice.choices[name]))];
    const value = values.includes(wanted[name]) ? wanted[name] : values[0];
    slices = slices.filter((slice) => slice.choices[name] === value);
    if (values.length < 2) continue;
    if (values.every((text) => /^\d+$/.test(text))) values.sort((a, b) => a - b);
    const menu = add(add(menus, "label", { textContent: name }), "select", { name });
    for (const text of values) add(menu, "option", { textContent: text, value: text, selected: text === value });
    menu.onchange = () => {
      element.style.minHeight = `${element.offsetHeight}px`;
      show(element, { ...wanted, [name]: menu.value }).then(() => (element.style.minHeight = ""));
      element.querySelector("select[name='" + name + "']").focus();
    };
  }
  const cards = add(element, "div", { className: "cards" });
  return Promise.all(slices[0].figures.map((figure) => draw(cards, figure)));
}

await Promise.all([...document.querySelectorAll("[data-view]")].map((element) => show(element)));
document.body.dataset.ready = "true";
