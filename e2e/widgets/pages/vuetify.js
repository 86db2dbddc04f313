import "vuetify/dist/vuetify.css";
import { createApp, reactive } from "vue";
import { createVuetify } from "vuetify";
import * as components from "vuetify/components";
import * as directives from "vuetify/directives";
import { aliases, mdi } from "vuetify/iconsets/mdi-svg";
import { countries, fruits, root, state } from "../state.js";

Object.assign(state, { name: "Old", fruit: null, country: null, agree: false, dark: false, size: "S", volume: 10, tab: "one" });

createApp({
  setup: () => ({ m: reactive(state), fruits, countries }),
  template: `<v-app><div class="form">
    <v-text-field label="First name" v-model="m.name" />
    <v-select label="Fruit" :items="fruits" v-model="m.fruit" />
    <v-autocomplete label="Country" :items="countries" v-model="m.country" />
    <v-checkbox label="I agree" v-model="m.agree" />
    <v-switch label="Dark theme" v-model="m.dark" />
    <v-radio-group v-model="m.size"><v-radio label="Small" value="S" /><v-radio label="Large" value="L" /></v-radio-group>
    <v-slider label="Volume" name="Volume" :step="1" v-model="m.volume" />
    <v-tabs v-model="m.tab"><v-tab value="one">Profile</v-tab><v-tab value="two">Security</v-tab></v-tabs>
  </div></v-app>`,
}).use(createVuetify({ components, directives, icons: { defaultSet: "mdi", aliases, sets: { mdi } } })).mount(root);
