import "@material/web/all.js";
import { fruits, root, track } from "../state.js";

root.innerHTML = `<div class="form">
  <md-outlined-text-field id="street" label="Street"></md-outlined-text-field>
  <md-outlined-select id="fruit" label="Fruit">
    ${fruits.map((f) => `<md-select-option value="${f}"><div slot="headline">${f}</div></md-select-option>`).join("")}
  </md-outlined-select>
  <label><md-checkbox id="news" aria-label="Newsletter"></md-checkbox> Newsletter</label>
  <label>Bluetooth <md-switch id="bluetooth" aria-label="Bluetooth"></md-switch></label>
  <md-slider id="brightness" aria-label="Brightness" value="50"></md-slider>
  <md-tabs id="tab"><md-primary-tab>Video</md-primary-tab><md-primary-tab>Photos</md-primary-tab></md-tabs>
</div>`;
for (const id of ["street", "fruit", "brightness"]) track(id, "change", (e) => e.value);
track("news", "change", (e) => e.checked);
track("bluetooth", "change", (e) => e.selected);
track("tab", "change", (e) => e.activeTabIndex);
