// What a page's program knows of its widgets. Only their own change events write here.
export const state = (window.state = {});

export const root = document.getElementById("root");

export const fruits = ["Apple", "Apricot", "Banana", "Cherry", "Pear", "Pear, dried", "Plum"];

// More than a list shows at once.
export const countries = `Argentina Australia Austria Belgium Brazil Bulgaria Canada Chile China Colombia Croatia Denmark Egypt
Estonia Finland France Germany Ghana Greece Hungary Iceland India Ireland Italy Japan Kenya Latvia Mexico Morocco Nepal Niger
Nigeria Norway Peru Poland Portugal Romania Senegal Spain Sweden Thailand Tunisia Uganda Uruguay Vietnam Zambia`.split(/\s+/);

export const options = (labels) => labels.map((label) => ({ label, value: label }));

export const isoDate = (date) => date && new Date(date - date.getTimezoneOffset() * 60000).toISOString().slice(0, 10);

// track keeps a web component's value under its id.
export function track(id, event, read) {
  const element = document.getElementById(id);
  element.addEventListener(event, (e) => (state[id] = read(element, e)));
}
