package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/deskhost/deskhost/host/internal/admin"
	"github.com/deskhost/deskhost/host/internal/inbox"
)

func approvalCommand() *cobra.Command {
	var reason string
	approve := &cobra.Command{
		Use:   "approve ID",
		Short: "Let a waiting call run, once",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return answerItem(cmd, inbox.Approval, args[0], admin.AnswerRequest{Approve: true}, "approved")
		},
	}
	deny := &cobra.Command{
		Use:   "deny ID",
		Short: "Refuse a waiting call",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return answerItem(cmd, inbox.Approval, args[0], admin.AnswerRequest{Text: reason}, "denied")
		},
	}
	deny.Flags().StringVar(&reason, "reason", "", "tell the agent this `text`")
	return group("approval", "List, approve and deny the calls that wait for approval", inboxListCommand(inbox.Approval), inboxShowCommand(inbox.Approval), approve, deny)
}

func questionCommand() *cobra.Command {
	return group("question", "List and answer what agents ask with ask_person", inboxListCommand(inbox.Question), inboxShowCommand(inbox.Question),
		&cobra.Command{
			Use:   "answer ID TEXT",
			Short: "Answer a question",
			Args:  arguments(2, 2),
			RunE: func(cmd *cobra.Command, args []string) error {
				return answerItem(cmd, inbox.Question, args[0], admin.AnswerRequest{Text: args[1]}, "answered")
			},
		})
}

func answerItem(cmd *cobra.Command, kind inbox.Kind, id string, answer admin.AnswerRequest, done string) error {
	answer.ItemRef = admin.ItemRef{Kind: kind, ID: id}
	_, err := ask(cmd, admin.AnswerItem, answer)
	return say(cmd, err, "%s %s", done, id)
}

func inboxListCommand(kind inbox.Kind) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List what waits, oldest first",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			items, err := ask(cmd, admin.ListItems, kind)
			if err != nil || asJSON {
				return printJSON(cmd, items, err)
			}
			const most = 200
			rows := [][]string{{"ID", "OWNER", "SESSION", "TIME LEFT", "REQUEST"}}
			for _, item := range items {
				request := item.Message
				if kind == inbox.Approval {
					request = item.Tool + " " + string(item.Arguments)
				}
				if len([]rune(request)) > most || item.Meta != nil {
					request = fmt.Sprintf("%.*s [there is more: see `show %s`]", most, request, item.ID)
				}
				rows = append(rows, []string{item.ID, item.Owner, item.Session, timeLeft(item), request})
			}
			return printTable(cmd, rows)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func timeLeft(item inbox.Item) string { return time.Until(item.Expires).Round(time.Second).String() }

func inboxShowCommand(kind inbox.Kind) *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show all of one request, and save its session's screen",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			item, err := ask(cmd, admin.ShowItem, admin.ItemRef{Kind: kind, ID: args[0]})
			if err != nil {
				return err
			}
			w := cmd.OutOrStdout()
			fmt.Fprintf(w, "Token:     %s\nSession:   %s\nTime left: %s\n", item.Owner, item.Session, timeLeft(item.Item))
			if kind == inbox.Question {
				fmt.Fprintf(w, "Message:   %s\n", oneLine(item.Message))
			} else {
				fmt.Fprintf(w, "Tool:      %s\nArguments: %s\n", oneLine(item.Tool), indented(item.Arguments))
			}
			if item.Meta != nil {
				fmt.Fprintf(w, "_meta:     %s\n", indented(item.Meta))
			}
			switch {
			case item.Screen == nil:
				return say(cmd, nil, "Screen:    none: %s", oneLine(item.NoScreen))
			case out == "":
				return say(cmd, nil, "Screen:    save it with --out FILE")
			}
			return say(cmd, os.WriteFile(out, item.Screen.Data, 0o600), "Screen:    saved as %s", out)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "save the screen in this `file`")
	return cmd
}

func indented(raw json.RawMessage) string {
	var out bytes.Buffer
	_ = json.Indent(&out, raw, "", "  ") // it came as JSON
	return out.String()
}
