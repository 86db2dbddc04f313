import { useState } from "react";
import {
  Combobox, ComboboxInput, ComboboxOption, ComboboxOptions, Field, Label, Listbox, ListboxButton, ListboxOption, ListboxOptions, Switch,
} from "@headlessui/react";
import { show, useModel } from "../react.js";
import { countries } from "../state.js";

const list = { background: "white", border: "1px solid", padding: 8 };

function Page() {
  const [m, set] = useModel({ assignee: "Ada", country: null, alerts: false });
  const [query, setQuery] = useState("");
  return (
    <div className="form">
      <Field>
        <Label>Assignee</Label>
        <Listbox value={m.assignee} onChange={set("assignee")}>
          <ListboxButton>{m.assignee}</ListboxButton>
          <ListboxOptions anchor="bottom" style={list}>
            {["Ada", "Grace", "Linus"].map((p) => <ListboxOption key={p} value={p}>{p}</ListboxOption>)}
          </ListboxOptions>
        </Listbox>
      </Field>
      <Field>
        <Label>Country</Label>
        <Combobox value={m.country} onChange={set("country")} onClose={() => setQuery("")}>
          <ComboboxInput onChange={(e) => setQuery(e.target.value)} />
          <ComboboxOptions anchor="bottom" style={list}>
            {countries.filter((c) => c.toLowerCase().includes(query.toLowerCase())).map((c) => <ComboboxOption key={c} value={c}>{c}</ComboboxOption>)}
          </ComboboxOptions>
        </Combobox>
      </Field>
      <Field>
        <Label>Alerts</Label>
        <Switch checked={m.alerts} onChange={set("alerts")} style={{ width: 44, height: 24, background: m.alerts ? "blue" : "grey" }} />
      </Field>
    </div>
  );
}
show(<Page />);
