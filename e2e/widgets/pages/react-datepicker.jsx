import "react-datepicker/dist/react-datepicker.css";
import { useState } from "react";
import DatePicker from "react-datepicker";
import { show } from "../react.js";
import { isoDate, state } from "../state.js";

function Page() {
  const [date, setDate] = useState(new Date(2024, 2, 5));
  state.start = isoDate(date);
  return <div className="form"><label htmlFor="start">Start date</label><DatePicker id="start" selected={date} onChange={setDate} /></div>;
}
show(<Page />);
