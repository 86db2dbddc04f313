package act

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/plugins/manifest"
)

// TypeSecret is TypeText for a secret, in place of the request's text and method. It types only where the
// secret's block allows, never uses the clipboard, and says nothing of what the field holds.
func (s *Session) TypeSecret(ctx context.Context, target ui.Target, secret manifest.Secret, in Typing) (string, error) {
	s.replacing = in.Replace
	f, err := s.focusTarget(ctx, target)
	if err != nil {
		return "", err
	}
	if err := s.checkWritable(f); err != nil {
		return "", err
	}
	if err := checkPlace(ctx, f, secret); err != nil {
		return "", fmt.Errorf("nothing was typed: secret %q %w", secret.Name, err)
	}
	way, err := s.chooseRoute(f, secret.Value, MethodKeys)
	if err != nil {
		return "", fmt.Errorf("nothing was typed: secret %q has characters that are on no key, and %s cannot take those safely", secret.Name, f)
	}
	if in.Replace {
		if err := s.SelectAll(ctx, f); err != nil {
			return "", err
		}
	}
	// Keys follow the focus, which a page may have moved since it was asked for.
	if err := s.checkStillFocused(ctx, f); err != nil {
		return "", err
	}
	if f.Readable && (!f.Element.Password || f.traits().ShowsPasswordLength) {
		err = s.sendInSteps(ctx, f, secret)
	} else {
		_, err = s.send(ctx, f, secret.Value, way)
	}
	if err != nil {
		return "", err
	}
	verdict, err := s.Verify(ctx, f, secret.Value)
	if errors.Is(err, desk.ErrNotResponding) || ctx.Err() != nil {
		return "", errors.Join(err, ctx.Err())
	} else if err != nil {
		return "", fmt.Errorf("%s does not hold secret %q as it was typed; it may limit or change its input", f, secret.Name)
	}
	if strings.HasPrefix(verdict, "verified") {
		verdict = "verified" // the rest may quote the field
	}
	return s.submitField(ctx, f, in, fmt.Sprintf("Typed secret %q into %s; %s.", secret.Name, f, verdict))
}

// sendInSteps sends a character only once the field has the one before, since a page can move the focus at any of them.
func (s *Session) sendInSteps(ctx context.Context, f *Field, secret manifest.Secret) error {
	length := utf8.RuneCountInString(f.Text.Content) - (f.Text.SelEnd - f.Text.SelStart)
	for _, r := range secret.Value {
		if err := s.SendKeys(ctx, f, string(r)); err != nil {
			return fmt.Errorf("secret %q was typed only in part; of its latest character: %w", secret.Name, err)
		}
		length++
		hasIt := func(t desk.Text) bool { return t.SelStart == t.SelEnd && utf8.RuneCountInString(t.Content) >= length }
		if _, arrived := awaitText(ctx, f.Element, lagOf(f), hasIt); !arrived {
			return errors.Join(ctx.Err(), fmt.Errorf("%s stopped taking secret %q, so the rest was not typed; it limits its input, "+
				"or the focus has moved and one character went elsewhere", f, secret.Name))
		}
	}
	return nil
}

func (s *Session) checkStillFocused(ctx context.Context, f *Field) error {
	if !f.Readable {
		return nil
	}
	if err := f.Element.Refresh(ctx); err != nil {
		return err
	}
	if !f.Element.IsFocused() {
		return fmt.Errorf("nothing was typed: %s has lost the keyboard focus", f)
	}
	return nil
}

// checkPlace returns an error that completes a sentence about the secret.
func checkPlace(ctx context.Context, f *Field, secret manifest.Secret) error {
	if masked := f.Readable && f.Element.Password; !masked && !secret.Unmasked {
		return fmt.Errorf("goes only into a password field, and %s is none", f)
	}
	isApp := func(app string) bool {
		return strings.EqualFold(app, f.Window.App) || strings.EqualFold(app, f.Window.Instance)
	}
	if secret.Origins == nil && secret.Apps == nil || slices.ContainsFunc(secret.Apps, isApp) {
		return nil
	}
	origin, err := originOf(ctx, f)
	if err != nil {
		return fmt.Errorf("is for certain places, and this page does not tell its address: %w", err)
	}
	if slices.Contains(secret.Origins, origin) {
		return nil
	}
	here := fmt.Sprintf("the application %.100q", f.Window.App)
	if origin != "" {
		here = "a page of " + origin
	}
	return fmt.Errorf("goes only to %s, and %s is in %s", strings.Join(slices.Concat(secret.Origins, secret.Apps), ", "), f, here)
}

// originOf returns that of the page or frame which holds a field, or "" outside a page.
// It asks each ancestor for an address, since a page can choose its own role.
func originOf(ctx context.Context, f *Field) (string, error) {
	if !f.Readable {
		return "", nil
	}
	for n := f.Element.Entry; n != nil; n = n.Parent {
		address, err := f.Element.Controls().URL(ctx, n)
		if err != nil && !errors.Is(err, desk.ErrUnsupported) {
			return "", err
		}
		if address == "" && !n.Is(desk.RoleDocumentWeb) {
			continue
		}
		if u, err := url.Parse(address); err == nil && u.Host != "" {
			return u.Scheme + "://" + u.Host, nil
		}
		return "no origin", nil // such as about:blank or a file
	}
	return "", nil
}
