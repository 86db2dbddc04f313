import "element-plus/dist/index.css";
import ElementPlus from "element-plus";
import { createApp, reactive } from "vue";
import { countries, fruits, root, state } from "../state.js";

Object.assign(state, { title: "", fruit: "", country: "", guests: 2, day: "", instant: false, online: false, venue: "Hall", level: 10, command: "" });

createApp({
  setup: () => ({ m: reactive(state), fruits, countries }),
  template: `<el-form class="form" label-width="120px">
    <el-form-item label="Title"><el-input v-model="m.title" /></el-form-item>
    <el-form-item label="Fruit"><el-select v-model="m.fruit"><el-option v-for="f in fruits" :value="f" :label="f" /></el-select></el-form-item>
    <el-form-item label="Country">
      <el-select v-model="m.country" filterable><el-option v-for="c in countries" :value="c" :label="c" /></el-select>
    </el-form-item>
    <el-form-item label="Guests"><el-input-number v-model="m.guests" :min="1" :max="50" /></el-form-item>
    <el-form-item label="Day"><el-date-picker v-model="m.day" value-format="YYYY-MM-DD" /></el-form-item>
    <el-form-item label="Instant delivery"><el-switch v-model="m.instant" /></el-form-item>
    <el-checkbox v-model="m.online" label="Online event" />
    <el-form-item label="Venue">
      <el-radio-group v-model="m.venue"><el-radio value="Hall">Hall</el-radio><el-radio value="Garden">Garden</el-radio></el-radio-group>
    </el-form-item>
    <el-form-item label="Level"><el-slider v-model="m.level" /></el-form-item>
    <el-dropdown trigger="click" @command="m.command = $event">
      <el-button>More</el-button>
      <template #dropdown><el-dropdown-menu><el-dropdown-item command="export">Export</el-dropdown-item></el-dropdown-menu></template>
    </el-dropdown>
  </el-form>`,
}).use(ElementPlus).mount(root);
