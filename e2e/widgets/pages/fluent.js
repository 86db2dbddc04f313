import { allComponents, provideFluentDesignSystem } from "@fluentui/web-components";
import { countries, fruits, root, track } from "../state.js";

provideFluentDesignSystem().register(allComponents);
const options = (labels) => labels.map((l) => `<fluent-option value="${l}">${l}</fluent-option>`).join("");
root.innerHTML = `<div class="form">
  <fluent-text-field id="company">Company</fluent-text-field>
  <fluent-select id="fruit" aria-label="Fruit">${options(fruits)}</fluent-select>
  <fluent-select id="country" aria-label="Country">${options(countries)}</fluent-select>
  <fluent-checkbox id="copy">Send a copy</fluent-checkbox>
  <fluent-switch id="captions">Captions</fluent-switch>
  <fluent-slider id="speed" aria-label="Speed" min="0" max="10" step="1" value="5"></fluent-slider>
</div>`;
for (const id of ["company", "fruit", "country", "speed"]) track(id, "change", (e) => e.value);
for (const id of ["copy", "captions"]) track(id, "change", (e) => e.checked);
