//go:build linux

package main

import (
	"fmt"
	"net/url"
	"strings"
)

var formFields = strings.Fields("Name Surname Company Street City Region Postcode Country Phone Remark")

// formPage counts clicks, echoes its first field in capitals, and adds up the numbers in its fields when it is sent.
func formPage() string {
	var html strings.Builder
	html.WriteString(`<!doctype html><title>Order</title><h1>Order</h1><p id=state>Ready</p>
<button onclick="state.textContent = 'Clicks: ' + ++clicks">Add</button><script>let clicks = 0</script>
<form oninput="if (event.target == elements[0]) state.textContent = 'Echo: ' + event.target.value.toUpperCase()"
onsubmit="state.textContent = 'Sum: ' + [...elements].reduce((sum, e) => sum + Number(e.value.replace(/\D/g, '')), 0); return false">`)
	for _, name := range formFields {
		fmt.Fprintf(&html, "<p><label>%s <input autocomplete=off></label>\n", name)
	}
	return "data:text/html," + url.PathEscape(html.String()+"<p><button>Send</button></form>")
}

// formValues are new in each round.
func formValues(round int) (values []string, shows string) {
	sum := 0
	for i := range formFields {
		values, sum = append(values, fmt.Sprint("entry ", 100*round+i)), sum+100*round+i
	}
	return values, fmt.Sprint("Sum: ", sum)
}

func pageSteps(r *run, s *stages) error {
	peer, err := r.startPlaywright()
	if err != nil {
		return err
	}
	defer peer.stop()
	refs, err := peer.refs(formPage())
	if err != nil {
		return err
	}
	if err := s.launch(chromium(formPage())...); err != nil {
		return err
	}
	for _, each := range s.both {
		if _, err := each.call("data_collection__wait_for", object{"name": "Send"}); err != nil {
			return err
		}
	}

	err = r.race("Click a button on a page", s, 30, func(host *server, n int) (result, string, error) {
		done, err := host.call(clickTool, object{"name": "Add"})
		return done, fmt.Sprint("Clicks: ", n), err
	}, lowerBy(5), r.stepper(playwrightName, func(n int) (result, string, error) {
		done, err := peer.act("browser_click", object{"target": refs["Add"]})
		return done, fmt.Sprint("Clicks: ", n), err
	}))
	if err != nil {
		return err
	}

	typed := 0
	replace := func(what, name string, rounds int, t target, send func(host *server, text string) (result, error)) error {
		next := func() (text, shows string) {
			typed++
			text = fmt.Sprint(name, " ", typed)
			return text, "Echo: " + strings.ToUpper(text)
		}
		return r.race(what, s, rounds, func(host *server, _ int) (result, string, error) {
			text, shows := next()
			done, err := send(host, text)
			return done, shows, err
		}, t, r.stepper(playwrightName, func(int) (result, string, error) {
			text, shows := next()
			done, err := peer.act("browser_type", object{"target": refs["Name"], "text": text})
			return done, shows, err
		}))
	}
	typeText := func(host *server, text string) (result, error) {
		return host.call(typeTool, object{"name": "Name", "text": text, "replace": true})
	}
	setValue := func(host *server, text string) (result, error) {
		return host.call(valueTool, object{"name": "Name", "value": text})
	}
	if err := replace("Replace a field's text on a page", "Ada Lovelace", 30, atMost(2), typeText); err != nil {
		return err
	}
	if err := replace("The same with accents, which are pasted", "Zoë Ångström", 30, noTarget, typeText); err != nil {
		return err
	}
	if err := replace("The same with set_value, which waits to see that it lasts", "Ada Lovelace", 10, noTarget, setValue); err != nil {
		return err
	}

	return r.race("Fill ten fields and send the form", s, 10, fillForm, noTarget, r.stepper(playwrightName, func(n int) (result, string, error) {
		values, shows := formValues(n)
		var fields []object
		for i, name := range formFields {
			fields = append(fields, object{"name": name, "type": "textbox", "target": refs[name], "value": values[i]})
		}
		filled, err := peer.call("browser_fill_form", object{"fields": fields})
		if err != nil {
			return filled, "", err
		}
		sent, err := peer.act("browser_click", object{"target": refs["Send"]})
		return filled.then(sent), shows, err
	}))
}

func fillForm(host *server, round int) (result, string, error) {
	values, shows := formValues(round)
	var commands []object
	for i, name := range formFields {
		commands = append(commands, object{"tool_name": "type_text", "tool_type": "action", "parameters": object{"name": name, "text": values[i], "replace": true}})
	}
	commands = append(commands, object{"tool_name": "click", "tool_type": "action", "parameters": object{"name": "Send"}})
	done, err := host.call("run_commands", object{"commands": commands})
	return done, shows, err
}
