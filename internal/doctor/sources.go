package doctor

import (
	"fmt"
	"strings"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
)

// signalsHeard stands for all the sources while the leader has not told of them.
func signalsHeard(f *facts) finding {
	switch {
	case !f.holder.found():
		return unseen(f.holder.err)
	case !f.led():
		return notChecked(noLeader + " to tell of its sources")
	case !f.answer.found():
		return notChecked("the leader cannot be asked about its sources, as %v", f.answer.err)
	case f.answer.value.Setup.Release == "":
		return notChecked("the leader is of a release that does not tell of its sources")
	default:
		return finding{}
	}
}

// sourceChecks go by the leader's own calls, since what this machine can reach says nothing of what the leader can.
func sourceChecks(f *facts) (checks []check) {
	for _, s := range f.answer.value.Setup.Sources {
		name := model.Line(strings.TrimSuffix(string(s.Kind)+"/"+string(s.Dimension), "/"))
		checks = append(checks, check{name, func(f *facts) finding { return source(f, s) }})
	}
	return checks
}

func source(f *facts, s model.SignalSource) finding {
	answering, absent, faulty := s.Count(model.ReplyGood, model.ReplyPartial), s.Count(model.ReplyAbsent), s.Count(model.ReplyFaulty)
	switch called := answering + absent + faulty; {
	case len(s.Replies) == 0:
		return ok("the cluster's policy selects no node")
	case called == 0:
		return notChecked("the leader has yet to hear from it; try again in half a minute")
	case called == answering:
		return tally(s, report.GradeOK)
	case called == absent && s.Kind == model.SourceExporter:
		return ok("none answers, which Suture can do without: tcpRetransmits is then unknown, unless a query gives it")
	case answering == 0 && faulty > 0 && s.Kind != model.SourceExporter: // nobody has asked for that one
		return tally(s, report.GradeFailed).mend(f.mendSource(s))
	default:
		return tally(s, report.GradeWarning).mend(f.mendSource(s))
	}
}

func tally(s model.SignalSource, grade report.Grade) finding {
	found, all := finding{Result: grade}, 0
	for _, r := range s.Replies {
		why := r.Why
		if all += r.Count; r.State == model.ReplyAwaited {
			why = "not yet heard from"
		}
		switch {
		case why == "" || r.Example == "":
			found = found.with(why)
		case r.Count == 1:
			found = found.with(r.Example + ": " + why)
		default:
			found = found.with(fmt.Sprintf("%s and %d more: %s", r.Example, r.Count-1, why))
		}
	}
	switch answering := s.Count(model.ReplyGood, model.ReplyPartial); {
	case s.Replies[0].Example != "":
		found.Found = fmt.Sprintf("answers for %d of %s", answering, model.Counted(all, "node", "nodes"))
	case answering > 0:
		found.Found = "answers"
	default:
		found.Found = "gives no reading"
	}
	return found
}

func (f *facts) mendSource(s model.SignalSource) string {
	if s.Count(model.ReplyAbsent) > 0 && s.Kind != model.SourceExporter {
		return f.reinstall("rbac", "rbac.signals=true")
	}
	switch s.Kind {
	case model.SourceKubeletChecks:
		return "if those nodes are up, let the replicas reach their kubelets' port, through any firewall or NetworkPolicy"
	case model.SourceSummary, model.SourceCadvisor:
		return "let the replicas reach those kubelets, which need webhook authentication; or " + f.set("--promql")
	case model.SourceExporter:
		return "serve node-exporter over plain HTTP on each node's address; or " + f.set("--node-exporter-port") + ", which is 0 for none"
	case model.SourceAPIServer:
		return "for another source, " + f.set("--etcd-metrics-url or --promql etcdP99=QUERY")
	case model.SourceEtcd:
		return "check --etcd-metrics-url and its certificates, and that the replicas can reach it"
	case model.SourceQuery:
		return "check --prometheus-url, and try the query of --promql " + model.Line(string(s.Dimension)) + " in Prometheus itself"
	default:
		return matchReleases
	}
}
