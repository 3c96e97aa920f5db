package simnode

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/lab/fault"
	"suture.dev/suture/internal/lab/image"
)

// program is what a container's command would do if it were run.
type program struct {
	// missing is the command's name, if the image does not have it.
	missing string
	// application marks the lab's application, which obeys faults.
	application bool
	// ends says that it exits by itself, with code, after lasting so long.
	ends  bool
	lasts time.Duration
	code  int32
}

func programOf(spec *corev1.Container) program {
	return interpret(slices.Concat(spec.Command, spec.Args))
}

// interpret knows the application, sleep, true and false, and shell scripts made of those and
// exit. Any other command that exists runs for ever.
func interpret(argv []string) program {
	if len(argv) == 0 {
		return program{}
	}
	switch name := path.Base(argv[0]); {
	case !image.Has(argv[0]):
		return program{missing: argv[0]}
	case name == image.Serve:
		return program{application: true}
	case name == "sh" && len(argv) >= 3 && argv[1] == "-c":
		return interpretScript(argv[2])
	default:
		return interpretScript(name + " " + strings.Join(argv[1:], " "))
	}
}

func interpretScript(script string) program {
	p := program{ends: true}
	for statement := range strings.FieldsFuncSeq(script, func(r rune) bool { return r == ';' || r == '\n' }) {
		command, argument, _ := strings.Cut(strings.TrimSpace(statement), " ")
		number, err := strconv.ParseFloat(argument, 64)
		switch {
		case command == "":
		case command == "true", command == "echo":
			p.code = 0
		case command == "false":
			p.code = 1
		case command == "sleep" && err == nil && number < 1e9:
			p.code = 0
			p.lasts += time.Duration(number * float64(time.Second))
		case command == "exit" && err == nil:
			p.code = int32(number)
			return p
		default:
			return program{}
		}
	}
	return p
}

// run is one life of a program.
type run struct {
	program
	began time.Time
	// servesAt is fixed at the start, as the application reads its delay only then.
	servesAt time.Time
	// connected lists the dependencies that it has seen serve. To lose one makes it stale for good.
	connected      []string
	stale, serving bool
	// cutOff says that no probe reaches it over the network.
	cutOff bool
	// timeless says that, at its last turn, it had no start or end ahead of it.
	timeless bool
}

// work is one turn of the application's loop, which settles whether it serves.
func (r *run) work(now time.Time, faults fault.Faults) {
	r.cutOff = faults.Node.CutOff
	r.timeless = !r.ends && !faults.Mortal && !now.Before(r.servesAt)
	lacking := false
	for _, need := range faults.Needs {
		switch known := slices.Contains(r.connected, need.On); {
		case !need.Met:
			lacking, r.stale = true, r.stale || known
		case !known:
			r.connected = append(r.connected, need.On)
		}
	}
	r.serving = r.application && !lacking && !r.stale && faults.Ailment != fault.Wedge && !now.Before(r.servesAt)
}

// exit reports whether the program has ended by now, and with which code.
func (r *run) exit(now time.Time, faults fault.Faults) (code int32, ended bool) {
	if faults.Node.Crashes {
		return 1, true
	}
	if !r.application {
		return r.code, r.ends && now.Sub(r.began) >= r.lasts
	}
	spent := faults.Mortal && (faults.Lifetime == 0 || now.Sub(r.servesAt) >= faults.Lifetime)
	starved := slices.ContainsFunc(faults.Needs, func(n fault.Need) bool { return n.Reaction == fault.Exits && !n.Met })
	return 1, spent || starved || faults.Ailment == fault.Crash
}

// answers reports whether a probe would succeed now.
func (r *run) answers(probe *corev1.Probe) bool {
	switch {
	case probe.Exec != nil:
		command := interpret(probe.Exec.Command)
		return command.missing == "" && command.code == 0
	case r.cutOff:
		return false
	case probe.TCPSocket != nil:
		return r.application
	default:
		return r.serving
	}
}
