package scaffold

import (
	"fmt"
	"runtime"
)

// language is what differs between the kinds of project, apart from their templates in project/NAME.
type language struct {
	source string            // the file that has the tools
	steps  []string          // the commands that test and build it
	change string            // what to do after a change, before it is added again
	files  map[string][]byte // those that come from no template
}

// prepare also gives p what the language's templates need.
func prepare(name string, p *project) (language, error) {
	switch name {
	case "go":
		p.Binary, p.SDKDir = "bin/"+p.Name, "third_party/deskhost"
		if runtime.GOOS == "windows" {
			p.Binary += ".exe"
		}
		files, err := sdkFiles(p)
		return language{"main.go", []string{"go test .", "go build -o " + p.Binary + " ."}, "build again and ", files}, err
	case "python":
		python := "python3"
		p.Python = ".venv/bin/python"
		if runtime.GOOS == "windows" {
			python, p.Python = "py", ".venv/Scripts/python.exe"
		}
		// With the system's packages a plugin can use bindings that pip cannot install, such as gi and uno.
		steps := []string{python + " -m venv --system-site-packages .venv", p.Python + " -m pip install -r requirements.txt", p.Python + " -m unittest"}
		return language{"server.py", steps, "", map[string][]byte{}}, nil
	case "typescript":
		return language{"src/server.ts", []string{"npm install", "npm test"}, "run npm run build and ", map[string][]byte{}}, nil
	}
	return language{}, fmt.Errorf("unknown language %.40q; use go, python or typescript", name)
}
