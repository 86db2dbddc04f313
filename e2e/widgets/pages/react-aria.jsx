import {
  Button, Checkbox, ComboBox, DateField, DateInput, DateSegment, Input, Label, ListBox, ListBoxItem, NumberField, Popover, Select, SelectValue,
  Slider, SliderThumb, SliderTrack, Switch,
} from "react-aria-components";
import { show, useModel } from "../react.js";
import { countries, fruits } from "../state.js";

const list = (labels) => (
  <Popover style={{ background: "white", border: "1px solid", overflow: "auto" }}>
    <ListBox>{labels.map((l) => <ListBoxItem key={l} id={l}>{l}</ListBoxItem>)}</ListBox>
  </Popover>
);

function Page() {
  const [m, set] = useModel({ fruit: null, country: null, width: 100, born: null, unsubscribe: false, power: false, opacity: 30 });
  return (
    <div className="form">
      <Select onChange={set("fruit")}><Label>Fruit</Label><Button><SelectValue /></Button>{list(fruits)}</Select>
      <ComboBox onSelectionChange={set("country")}><Label>Country</Label><Input /><Button>▼</Button>{list(countries)}</ComboBox>
      <NumberField value={m.width} onChange={set("width")}><Label>Width</Label><Input /></NumberField>
      <DateField onChange={(date) => set("born")(date?.toString())}><Label>Birth date</Label><DateInput>{(s) => <DateSegment segment={s} />}</DateInput></DateField>
      <Checkbox onChange={set("unsubscribe")}>Unsubscribe</Checkbox>
      <Switch onChange={set("power")}>Low power mode</Switch>
      <Slider value={m.opacity} onChange={set("opacity")}>
        <Label>Opacity</Label>
        <SliderTrack style={{ height: 20, background: "silver" }}><SliderThumb style={{ width: 20, height: 20, top: 10, background: "blue" }} /></SliderTrack>
      </Slider>
    </div>
  );
}
show(<Page />);
