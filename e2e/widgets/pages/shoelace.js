import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/shoelace.js";
import { fruits, root, track } from "../state.js";

root.innerHTML = `<div class="form">
  <sl-input id="city" label="City" value="Bern"></sl-input>
  <sl-select id="fruit" label="Fruit">${fruits.map((f, i) => `<sl-option value="f${i}">${f}</sl-option>`).join("")}</sl-select>
  <sl-checkbox id="gift">Gift wrap</sl-checkbox>
  <sl-switch id="dark">Dark mode</sl-switch>
  <sl-radio-group id="ship" label="Shipping" value="post"><sl-radio value="post">Post</sl-radio><sl-radio value="courier">Courier</sl-radio></sl-radio-group>
  <sl-range id="zoom" label="Zoom" value="10"></sl-range>
  <sl-rating id="stars" label="Rating"></sl-rating>
  <sl-dropdown id="edit">
    <sl-button slot="trigger" caret>Edit</sl-button>
    <sl-menu><sl-menu-item value="cut">Cut</sl-menu-item><sl-menu-item value="copy">Copy</sl-menu-item></sl-menu>
  </sl-dropdown>
</div>`;
for (const id of ["city", "fruit", "ship", "zoom", "stars"]) track(id, "sl-change", (e) => e.value);
for (const id of ["gift", "dark"]) track(id, "sl-change", (e) => e.checked);
track("edit", "sl-select", (_, event) => event.detail.item.value);
