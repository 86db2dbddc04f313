import "@mantine/core/styles.css";
import { Autocomplete, Button, Checkbox, Chip, MantineProvider, Menu, MultiSelect, NumberInput, SegmentedControl, Select, Slider, Switch } from "@mantine/core";
import { show, useModel } from "../react.js";
import { countries, fruits } from "../state.js";

function Page() {
  const [m, set] = useModel({ fruit: null, country: null, colours: [], city: "", price: 5, agree: false, beta: false, vegan: false, view: "List", volume: 40, action: "" });
  const value = (key) => ({ value: m[key], onChange: (v) => set(key)(v) });
  const checked = (key) => ({ checked: m[key], onChange: (e) => set(key)(e.currentTarget.checked) });
  return (
    <div className="form">
      <Select label="Fruit" data={fruits} {...value("fruit")} />
      <Select label="Country" searchable data={countries} {...value("country")} />
      <MultiSelect label="Colours" data={["Red", "Green", "Blue"]} {...value("colours")} />
      <Autocomplete label="City" data={["Bern", "Oslo"]} {...value("city")} />
      <NumberInput label="Price" prefix="$" thousandSeparator="," {...value("price")} />
      <Checkbox label="I agree" {...checked("agree")} />
      <Switch label="Beta features" {...checked("beta")} />
      <Chip checked={m.vegan} onChange={set("vegan")}>Vegan</Chip>
      <SegmentedControl data={["List", "Board"]} {...value("view")} />
      <Slider thumbLabel="Volume" {...value("volume")} />
      <Menu>
        <Menu.Target><Button>Account</Button></Menu.Target>
        <Menu.Dropdown><Menu.Item onClick={() => set("action")("settings")}>Settings</Menu.Item></Menu.Dropdown>
      </Menu>
    </div>
  );
}
show(<MantineProvider><Page /></MantineProvider>);
