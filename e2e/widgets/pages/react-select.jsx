import Select from "react-select";
import AsyncSelect from "react-select/async";
import CreatableSelect from "react-select/creatable";
import { show, useModel } from "../react.js";
import { countries, fruits, options } from "../state.js";

const search = (text) => new Promise((resolve) => setTimeout(resolve, 600, options(countries.filter((c) => c.toLowerCase().includes(text.toLowerCase())))));

function Page() {
  const [, set] = useModel({ fruit: "Apple", size: null, colours: ["Red"], country: null, label: null });
  const field = (label, key, Control, props) => (
    <div>
      <label htmlFor={key}>{label}</label>
      <Control inputId={key} onChange={(v) => set(key)(Array.isArray(v) ? v.map((o) => o.value) : v?.value)} {...props} />
    </div>
  );
  return (
    <div className="form">
      {field("Fruit", "fruit", Select, { options: options(fruits), defaultValue: options(fruits)[0] })}
      {field("Size", "size", Select, { options: options(["Small", "Medium", "Large"]), isSearchable: false })}
      {field("Colours", "colours", Select, { options: options(["Red", "Green", "Blue"]), isMulti: true, defaultValue: options(["Red"]) })}
      {field("Country", "country", AsyncSelect, { loadOptions: search })}
      {field("Label", "label", CreatableSelect, { options: options(["bug", "feature"]) })}
    </div>
  );
}
show(<Page />);
