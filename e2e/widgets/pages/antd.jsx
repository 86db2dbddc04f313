import { Button, Checkbox, DatePicker, Form, Input, InputNumber, Popconfirm, Radio, Select, Slider, Switch, Tabs, TreeSelect } from "antd";
import { show, useModel } from "../react.js";
import { countries, fruits, options } from "../state.js";

const teams = [{ title: "Engineering", value: "eng", children: [{ title: "Platform", value: "platform" }, { title: "Mobile", value: "mobile" }] }];

function Page() {
  const [m, set] = useModel({
    email: "", quantity: 1, fruit: "Apple", city: "Austria", country: null, tags: [], team: null, due: "", notify: false, remember: false,
    plan: "Free", volume: 20, code: "", tab: "a", removed: false,
  });
  const value = (key) => ({ id: key, value: m[key], onChange: (v) => set(key)(v) });
  const field = (label, key, control) => <Form.Item label={label} htmlFor={key} style={{ margin: 0 }}>{control}</Form.Item>;
  return (
    <Form className="form">
      {field("Email", "email", <Input id="email" allowClear value={m.email} onChange={(e) => set("email")(e.target.value)} />)}
      {field("Quantity", "quantity", <InputNumber min={1} max={99} {...value("quantity")} />)}
      {field("Fruit", "fruit", <Select options={options(fruits)} {...value("fruit")} />)}
      {field("Origin", "city", <Select options={options(countries)} {...value("city")} />)}
      {field("Country", "country", <Select showSearch options={options(countries)} {...value("country")} />)}
      {field("Tags", "tags", <Select mode="multiple" options={options(["Red", "Green", "Blue"])} {...value("tags")} />)}
      {field("Team", "team", <TreeSelect treeDefaultExpandAll treeData={teams} {...value("team")} />)}
      {field("Due date", "due", <DatePicker id="due" onChange={(_, text) => set("due")(text)} />)}
      {field("Notify me", "notify", <Switch {...value("notify")} />)}
      <Checkbox checked={m.remember} onChange={(e) => set("remember")(e.target.checked)}>Remember me</Checkbox>
      <Radio.Group optionType="button" options={["Free", "Pro"]} value={m.plan} onChange={(e) => set("plan")(e.target.value)} />
      <Slider ariaLabelForHandle="Volume" {...value("volume")} />
      <Input.OTP length={4} onChange={set("code")} />
      <Tabs activeKey={m.tab} onChange={set("tab")} items={[{ key: "a", label: "Details" }, { key: "b", label: "History" }]} />
      <Popconfirm title="Remove this item?" okText="Yes" onConfirm={() => set("removed")(true)}><Button>Remove</Button></Popconfirm>
    </Form>
  );
}
show(<Page />);
