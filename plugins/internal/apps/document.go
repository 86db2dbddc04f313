package apps

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/act"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// documentDriver writes in an office document: in a paragraph, in a slide's shape, or in the whole text.
//
// Such a program corrects what comes as keys, and Enter corrects the word before it. An edit through
// the tree skips the selection in other paragraphs, and may fail without a word. So all text is pasted.
func documentDriver() act.Driver {
	return act.Driver{
		Handles: isProse, TakesText: true, ScrollIntoView: scrollToProse, Focus: focusProse, SetValue: setProse,
		WantsTyping: func(_ *act.Session, f *act.Field, _ act.Typing) bool { return f.Element != nil && isProse(f.Element) },
		Type: func(ctx context.Context, s *act.Session, f *act.Field, in act.Typing) (string, error) {
			return typeProse(ctx, s, f.Element, in)
		},
	}
}

func isProse(e *act.Element) bool {
	n := e.Node
	if !n.Traits.SplitsParagraphs || !n.IsEditable() {
		return false
	}
	isText := n.Is(desk.RoleParagraph, desk.RoleHeading) && documentOf(n) != nil
	return isText || n.IsShape() || n.Is(desk.RoleDocumentText)
}

func documentOf(n *desk.Node) *desk.Node {
	return n.Closest(desk.RoleDocumentText, desk.RoleDocumentPresentation)
}

// scrollToProse goes by the caret, which the view of a text follows.
func scrollToProse(ctx context.Context, s *act.Session, e *act.Element) error {
	if e.Node.IsShape() {
		return e.Explain(e.Controls().ScrollIntoView(ctx, e.Node))
	}
	return focusProse(ctx, s, e)
}

// focusProse also scrolls to the element. One that did not have the caret gets it at its end.
func focusProse(ctx context.Context, s *act.Session, e *act.Element) error {
	switch {
	case e.Node.IsShape():
		return editShape(ctx, s, e)
	case e.Entry == nil:
		return focusDocument(ctx, s, e)
	case e.IsFocused() && !e.Node.Offscreen:
		return nil
	}
	placeCaret := e.Controls().PrepareCaret(ctx, e.Entry, e.IsFocused())
	if err := takeFocus(ctx, e); err != nil {
		return err
	}
	return e.Explain(placeCaret())
}

func takeFocus(ctx context.Context, e *act.Element) error {
	if err := e.Controls().Focus(ctx, e.Node); err != nil {
		return e.Explain(err)
	}
	hasFocus := func() (bool, error) {
		err := e.Refresh(ctx)
		return e.IsFocused(), err
	}
	return act.Await(ctx, hasFocus, func() error { return fmt.Errorf("%s did not take the keyboard focus", e) })
}

// focusDocument leaves the caret where it is.
func focusDocument(ctx context.Context, s *act.Session, document *act.Element) error {
	hasCaret := func() (bool, error) {
		at, err := caretIn(ctx, s, document, false)
		return at != nil, err
	}
	if ok, err := hasCaret(); ok || err != nil {
		return err
	}
	if err := document.Controls().Focus(ctx, document.Node); err != nil {
		return document.Explain(err)
	}
	return act.Await(ctx, hasCaret, func() error { return fmt.Errorf("%s has no caret; click in its text", document) })
}

// editShape opens a shape's text for editing, which also removes a placeholder's prompt.
func editShape(ctx context.Context, s *act.Session, shape *act.Element) error {
	isEdited := func() (bool, error) {
		if err := shape.Refresh(ctx); err != nil || !shape.IsFocused() {
			return false, err
		}
		text, err := shape.Text(ctx)
		return text.Caret >= 0, err
	}
	if ok, err := isEdited(); ok || err != nil {
		return err
	}
	if !documentOf(shape.Node).States.Has(desk.Focused) { // only a click takes the keyboard from a tool bar
		if err := s.Click(ctx, shape); err != nil {
			return err
		}
	}
	// Another shape would stay open for editing, although it has lost the focus.
	if err := s.PressKeys(ctx, "Escape"); err != nil {
		return err
	}
	if err := takeFocus(ctx, shape); err != nil {
		return err
	}
	// After F2 the selection follows a pointer that is over the text, as if its button were down.
	if err := s.Input.Move(documentOf(shape.Node).Box.Min); err != nil {
		return err
	}
	if err := s.PressKeys(ctx, "F2"); err != nil {
		return err
	}
	if err := act.Await(ctx, isEdited, func() error { return fmt.Errorf("the text of %s did not open for editing", shape) }); err != nil {
		return err
	}
	return s.PressKeys(ctx, "ctrl+End")
}

func setProse(ctx context.Context, s *act.Session, e *act.Element, value string) (string, error) {
	value, err := desk.NormalizeText(value)
	if err != nil {
		return "", err
	}
	if err := focusProse(ctx, s, e); err != nil {
		return "", err
	}
	return value, write(ctx, s, e, act.Typing{Text: value, Replace: true})
}

func typeProse(ctx context.Context, s *act.Session, e *act.Element, in act.Typing) (string, error) {
	if e.Node.IsShape() { // which may have the focus without being edited
		if err := editShape(ctx, s, e); err != nil {
			return "", err
		}
	}
	if in.Submit {
		in.Text += "\n"
	}
	if in.Text == "" {
		return fmt.Sprintf("Cleared %s; verified by reading it back.", e), write(ctx, s, e, in)
	}
	way := "by paste"
	if in.Method == act.MethodKeys {
		way = "as keys"
	}
	done := fmt.Sprintf("Typed %s into %s %s; verified by reading it back.", ui.Characters(in.Text), e, way)
	if e.Node.Closest(desk.RoleTableCell) == nil || !strings.Contains(in.Text, "\t") {
		return done, write(ctx, s, e, in)
	}
	return done + " Each tab led to the next cell.", writeCells(ctx, s, e, in)
}

// writeCells fills a table, where a tab is the key that leads to the next cell.
func writeCells(ctx context.Context, s *act.Session, e *act.Element, in act.Typing) (err error) {
	for i, part := range strings.Split(in.Text, "\t") {
		if i > 0 {
			e, err = nextTableCell(ctx, s, e)
		}
		if in.Text = part; err == nil && part != "" {
			err = write(ctx, s, e, in)
		}
		if err != nil {
			return fmt.Errorf("typing stopped after %s: %w", ui.Count(i, "cell"), err)
		}
	}
	return nil
}

func nextTableCell(ctx context.Context, s *act.Session, from *act.Element) (next *act.Element, err error) {
	at, err := awaitCaret(ctx, s, from)
	if err != nil {
		return nil, err
	}
	// Tab would correct the word before the caret.
	if err := at.Controls().Select(ctx, at.Entry, 0, 0); err != nil {
		return nil, at.Explain(err)
	}
	if err := s.PressKeys(ctx, "Tab"); err != nil {
		return nil, err
	}
	moved := func() (bool, error) {
		now, err := caretIn(ctx, s, from, false)
		if now == nil {
			return false, err
		}
		next = now.Element
		return next.Node.Parent.ID != at.Node.Parent.ID, nil
	}
	return next, act.Await(ctx, moved, func() error { return fmt.Errorf("the Tab key did not lead on from %s", from) })
}

// write enters text at the caret, or in place of all that e holds, and reads it back.
func write(ctx context.Context, s *act.Session, e *act.Element, in act.Typing) error {
	if in.Replace {
		if err := selectProse(ctx, s, e); err != nil {
			return err
		}
	}
	before, err := awaitCaret(ctx, s, e)
	if err != nil {
		return err
	}
	if err := sendProse(ctx, s, before, in); err != nil {
		return err
	}
	return checkProse(ctx, s, e, before, in)
}

func selectProse(ctx context.Context, s *act.Session, e *act.Element) error {
	switch {
	case e.Node.IsShape():
		return selectShape(ctx, s, e)
	case e.Entry == nil:
		return s.PressKeys(ctx, "ctrl+a ctrl+a ctrl+a") // in a table: the cell, the table, the document
	}
	text, err := e.Text(ctx)
	if err != nil {
		return err
	}
	// Placing the caret drops a selection that reaches into other paragraphs.
	length := utf8.RuneCountInString(text.Content)
	if err := e.Controls().Select(ctx, e.Entry, length, length); err != nil {
		return e.Explain(err)
	}
	return e.Explain(e.Controls().Select(ctx, e.Entry, 0, length))
}

func selectShape(ctx context.Context, s *act.Session, shape *act.Element) error {
	if err := s.PressKeys(ctx, "ctrl+a"); err != nil {
		return err
	}
	selected := func() (bool, error) {
		text, err := shape.Text(ctx)
		head, tail := (&act.Field{Text: text}).Around()
		return isBlank(strings.Trim(head+tail, "\n")), err
	}
	return act.Await(ctx, selected, func() error { return fmt.Errorf("nothing was typed: the text of %s could not be selected", shape) })
}

func sendProse(ctx context.Context, s *act.Session, at *caret, in act.Typing) error {
	field := &act.Field{Window: at.Tree.Window, Element: at.Element, Readable: true, Text: at.text}
	switch {
	case in.Text == "" && at.text.SelStart == at.text.SelEnd && !at.Node.IsShape():
		// Nothing may be selected, and then a key that deletes would join two paragraphs.
		return s.PressKeys(ctx, "x BackSpace")
	case in.Text == "":
		return s.PressKeys(ctx, "Delete")
	case in.Method == act.MethodKeys:
		return s.SendKeys(ctx, field, in.Text)
	case !strings.HasSuffix(in.Text, "\n"):
		return s.PasteInto(ctx, field, in.Text)
	}
	// A last line break is dropped from a paste, unless something follows it.
	if err := s.PasteInto(ctx, field, in.Text+"x"); err != nil {
		return err
	}
	return s.PressKeys(ctx, "BackSpace")
}
