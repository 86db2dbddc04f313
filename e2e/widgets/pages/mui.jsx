import { useState } from "react";
import {
  Autocomplete, Button, Checkbox, Dialog, DialogActions, DialogTitle, FormControl, FormControlLabel, FormLabel, InputLabel,
  Menu, MenuItem, Radio, RadioGroup, Select, Slider, Switch, Tab, Tabs, TextField, ToggleButton, ToggleButtonGroup,
} from "@mui/material";
import { show, useModel } from "../react.js";
import { countries, fruits } from "../state.js";

function Page() {
  const [m, set] = useModel({
    name: "Old name", notes: "", age: 10, country: "Chile", toppings: [], fruit: null, tag: "", terms: false, wifi: true,
    size: "small", volume: 30, tab: 0, align: "left", action: "", deleted: false,
  });
  const [anchor, setAnchor] = useState(null);
  const [asking, setAsking] = useState(false);
  const value = (key) => ({ value: m[key], onChange: (e) => set(key)(e.target.value) });
  const second = (key) => ({ value: m[key], onChange: (_, v) => set(key)(v) });
  const checked = (key) => ({ checked: m[key], onChange: (_, v) => set(key)(v) });
  const items = (labels) => labels.map((label) => <MenuItem key={label} value={label}>{label}</MenuItem>);
  return (
    <div className="form">
      <TextField label="Full name" required {...value("name")} />
      <TextField label="Notes" multiline minRows={2} {...value("notes")} />
      <FormControl>
        <InputLabel id="age">Age</InputLabel>
        <Select labelId="age" label="Age" {...value("age")}>
          <MenuItem value={10}>Ten</MenuItem>
          <MenuItem value={20}>Twenty</MenuItem>
          <MenuItem value={30} disabled>Thirty</MenuItem>
        </Select>
      </FormControl>
      <TextField select label="Country" {...value("country")}>{items(countries)}</TextField>
      <FormControl>
        <InputLabel id="toppings">Toppings</InputLabel>
        <Select multiple labelId="toppings" label="Toppings" {...value("toppings")}>{items(["Cheese", "Olives", "Basil"])}</Select>
      </FormControl>
      <Autocomplete options={fruits} {...second("fruit")} renderInput={(p) => <TextField {...p} label="Fruit" />} />
      <Autocomplete freeSolo options={["urgent", "later"]} inputValue={m.tag} onInputChange={(_, v) => set("tag")(v)}
        renderInput={(p) => <TextField {...p} label="Tag" />} />
      <FormControlLabel label="Accept terms" control={<Checkbox {...checked("terms")} />} />
      <FormControlLabel label="Wi-Fi" control={<Switch {...checked("wifi")} />} />
      <FormControl>
        <FormLabel id="size">Size</FormLabel>
        <RadioGroup row aria-labelledby="size" {...value("size")}>
          <FormControlLabel value="small" label="Small" control={<Radio />} />
          <FormControlLabel value="large" label="Large" control={<Radio />} />
        </RadioGroup>
      </FormControl>
      <Slider aria-label="Volume" {...second("volume")} />
      <Tabs {...second("tab")}><Tab label="Overview" /><Tab label="Billing" /></Tabs>
      <ToggleButtonGroup exclusive aria-label="Alignment" {...second("align")}>
        <ToggleButton value="left">Left</ToggleButton>
        <ToggleButton value="right">Right</ToggleButton>
      </ToggleButtonGroup>
      <Button aria-haspopup="true" onClick={(e) => setAnchor(e.currentTarget)}>Actions</Button>
      <Menu anchorEl={anchor} open={!!anchor} onClose={() => setAnchor(null)}>
        {["Rename", "Duplicate"].map((a) => <MenuItem key={a} onClick={() => (set("action")(a), setAnchor(null))}>{a}</MenuItem>)}
      </Menu>
      <Button onClick={() => setAsking(true)}>Delete account</Button>
      <Dialog open={asking} onClose={() => setAsking(false)}>
        <DialogTitle>Are you sure?</DialogTitle>
        <DialogActions><Button onClick={() => (set("deleted")(true), setAsking(false))}>Confirm</Button></DialogActions>
      </Dialog>
    </div>
  );
}
show(<Page />);
