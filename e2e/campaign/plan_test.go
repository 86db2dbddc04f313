package campaign

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

// A step is one call, and what it should do to the element that it names.
type step struct {
	tool string
	args hosttest.Args
	// becomes gives the element's new value from its old. It is nil for a call that changes nothing.
	becomes     func(old string) string
	impossible  bool    // only an error is right
	disturbance request // zero for none
}

func (s step) name() string { return s.args["name"].(string) }

// A planner draws steps. They depend on the seed alone, and not on what the earlier ones led to.
type planner struct {
	*rand.Rand
	caretAtEnd map[string]bool // fields whose text was replaced since the last disturbance
}

// A move is a kind of step.
type move func(*planner) step

var (
	formMoves = []move{
		(*planner).typeLine, (*planner).typeLine, (*planner).typeMore, (*planner).typeLines, (*planner).setText,
		(*planner).setBox, (*planner).clickBox, (*planner).setSize, (*planner).setCount,
		(*planner).clickButton, (*planner).clickItem, (*planner).readField, (*planner).doTheImpossible,
	}
	pixelMoves = []move{(*planner).typeLine, (*planner).clickBox, (*planner).clickButton}
	sheetMoves = []move{(*planner).setCell, (*planner).typeInCell}
)

func plan(kit toolkit, seed uint64, round, steps, odds int) []step {
	p := &planner{Rand: rand.New(rand.NewPCG(seed, uint64(round))), caretAtEnd: map[string]bool{}}
	planned := make([]step, steps)
	for i := range planned {
		planned[i] = kit.moves[p.IntN(len(kit.moves))](p)
		switch dice, delay := p.IntN(odds), p.IntN(600); {
		case dice == 0:
			planned[i].disturbance = request{"freeze", delay, 100 + p.IntN(3000)}
		case dice == 1 && !kit.noDialogs:
			planned[i].disturbance = request{"dialog", delay, 0}
		default:
			continue
		}
		clear(p.caretAtEnd)
	}
	return planned
}

func (p *planner) pick(options ...string) string { return options[p.IntN(len(options))] }

func (p *planner) words() string {
	words := make([]string, 1+p.IntN(4))
	for i := range words {
		words[i] = p.pick("teh", "order", "Ada", "x--y", `"so"`, "a1/2", "$HOME", "<b>&", "Zoë", "Ångström", "Привет", "日本語", "🙂")
	}
	return strings.Join(words, " ")
}

func set(name, value string) step {
	return step{tool: "set_value", args: hosttest.Args{"name": name, "value": value}, becomes: func(string) string { return value }}
}

func (p *planner) replace(name, text string) step {
	p.caretAtEnd[name] = true
	return step{tool: "type_text", args: hosttest.Args{"name": name, "text": text, "replace": true}, becomes: func(string) string { return text }}
}

func click(name string) step {
	return step{tool: "click", args: hosttest.Args{"name": name}, becomes: func(old string) string {
		count, _ := strconv.Atoi(old) // empty before the first click
		return strconv.Itoa(count + 1)
	}}
}

func (p *planner) typeLine() step  { return p.replace(p.pick("Name", "City"), p.words()) }
func (p *planner) typeLines() step { return p.replace("Notes", p.words()+"\n"+p.words()) }
func (p *planner) setText() step   { return set(p.pick("Name", "City", "Notes"), p.words()) }
func (p *planner) setBox() step    { return set(p.pick("Gift", "Express"), p.pick("true", "false")) }
func (p *planner) setSize() step {
	return set("Size", p.pick("Small", "Medium", "Large", "Extra large"))
}
func (p *planner) setCount() step    { return set("Count", strconv.Itoa(p.IntN(101))) }
func (p *planner) clickButton() step { return click(p.pick("Add", "Remove")) }
func (p *planner) clickItem() step   { return click(fmt.Sprintf("Item %d", 1+p.IntN(40))) }
func (p *planner) cell() string      { return p.pick("A1", "B1", "A2", "B2", "C7", "Z90") }
func (p *planner) setCell() step     { return set(p.cell(), p.pick(p.words(), strconv.Itoa(p.IntN(1000)))) }

func (p *planner) typeInCell() step {
	s := p.replace(p.cell(), p.words())
	s.args["submit"] = true
	return s
}

func (p *planner) typeMore() step {
	name, text := p.pick("Name", "City"), p.words()
	if !p.caretAtEnd[name] {
		return p.replace(name, text)
	}
	return step{tool: "type_text", args: hosttest.Args{"name": name, "text": text}, becomes: func(old string) string { return old + text }}
}

func (p *planner) clickBox() step {
	s := click(p.pick("Gift", "Express"))
	s.becomes = func(old string) string { return strconv.FormatBool(old != "true") }
	return s
}

func (p *planner) readField() step {
	return step{tool: "read_text", args: hosttest.Args{"name": p.pick("Name", "City", "Notes")}}
}

func (p *planner) doTheImpossible() step {
	s := []step{click("Locked"), click("Item 41"), set("Size", "Tiny")}[p.IntN(3)]
	s.becomes, s.impossible = nil, true
	return s
}
