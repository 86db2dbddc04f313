import "@radix-ui/themes/styles.css";
import { Button, Checkbox, Dialog, DropdownMenu, RadioGroup, SegmentedControl, Select, Slider, Switch, Tabs, Text, TextField, Theme } from "@radix-ui/themes";
import { show, useModel } from "../react.js";
import { countries, fruits } from "../state.js";

function Page() {
  const [m, set] = useModel({
    fruit: "", country: "Austria", terms: false, sync: false, density: "default", volume: [50], tab: "account", folder: "inbox",
    action: "", nickname: "", saved: "",
  });
  const value = (key) => ({ value: m[key], onValueChange: set(key) });
  const select = (key, label, labels) => (
    <Select.Root {...value(key)}>
      <Select.Trigger aria-label={label} placeholder="Choose" />
      <Select.Content>{labels.map((l) => <Select.Item key={l} value={l}>{l}</Select.Item>)}</Select.Content>
    </Select.Root>
  );
  const item = (label) => <DropdownMenu.Item onSelect={() => set("action")(label)}>{label}</DropdownMenu.Item>;
  return (
    <Theme className="form">
      {select("fruit", "Fruit", fruits)}
      {select("country", "Country", countries)}
      <Text as="label"><Checkbox checked={m.terms} onCheckedChange={set("terms")} /> Accept terms</Text>
      <Text as="label"><Switch checked={m.sync} onCheckedChange={set("sync")} /> Sync settings</Text>
      <RadioGroup.Root aria-label="Density" {...value("density")}>
        <RadioGroup.Item value="default">Default</RadioGroup.Item>
        <RadioGroup.Item value="compact">Compact</RadioGroup.Item>
      </RadioGroup.Root>
      <Slider {...value("volume")} />
      <SegmentedControl.Root aria-label="Folder" {...value("folder")}>
        <SegmentedControl.Item value="inbox">Inbox</SegmentedControl.Item>
        <SegmentedControl.Item value="drafts">Drafts</SegmentedControl.Item>
      </SegmentedControl.Root>
      <Tabs.Root {...value("tab")}>
        <Tabs.List><Tabs.Trigger value="account">Account</Tabs.Trigger><Tabs.Trigger value="documents">Documents</Tabs.Trigger></Tabs.List>
      </Tabs.Root>
      <DropdownMenu.Root>
        <DropdownMenu.Trigger><Button>Options</Button></DropdownMenu.Trigger>
        <DropdownMenu.Content>
          {item("Archive")}
          <DropdownMenu.Sub>
            <DropdownMenu.SubTrigger>Share</DropdownMenu.SubTrigger>
            <DropdownMenu.SubContent>{item("By email")}{item("By link")}</DropdownMenu.SubContent>
          </DropdownMenu.Sub>
        </DropdownMenu.Content>
      </DropdownMenu.Root>
      <Dialog.Root>
        <Dialog.Trigger><Button>Edit profile</Button></Dialog.Trigger>
        <Dialog.Content aria-describedby={undefined}>
          <Dialog.Title>Your profile</Dialog.Title>
          <label>Nickname <TextField.Root value={m.nickname} onChange={(e) => set("nickname")(e.target.value)} /></label>
          <Dialog.Close><Button onClick={() => set("saved")(m.nickname)}>Save</Button></Dialog.Close>
        </Dialog.Content>
      </Dialog.Root>
    </Theme>
  );
}
show(<Page />);
