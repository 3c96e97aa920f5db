package topology

import "suture.dev/suture/internal/core/model"

// What Suture measures for itself, beside what the API server tells it.
type (
	// NodeMeasured is all that is known of a node's signals. It takes the place of what was known before.
	NodeMeasured struct {
		Node    string
		Signals model.Signals
	}
	// KubeletChecked is one check of whether a kubelet can be reached.
	KubeletChecked struct {
		Node   string
		Answer Answer
		// Words say why it is silent.
		Words string
	}
	// EtcdMeasured is etcd's 99th percentile, over the time since it was last measured.
	EtcdMeasured struct{ P99 model.Reading }
	// APIStrained says that the API server throttles or fails Suture's calls, or that a dry run has not passed in good time.
	APIStrained struct{ Words string }
	// DryRunPassed says that a write has gone through the API server as a dry run, in good time.
	DryRunPassed struct{}
)

// Answer is what came of a check on a kubelet.
type Answer int

// The answers.
const (
	// Silent is a timeout, or a network that has no way there.
	Silent Answer = iota
	// Refused means that the host is there, and its kubelet is not.
	Refused
	// Answered is any reply from the kubelet, be it a TLS error or a 401.
	Answered
)

func (NodeMeasured) event()   {}
func (KubeletChecked) event() {}
func (EtcdMeasured) event()   {}
func (APIStrained) event()    {}
func (DryRunPassed) event()   {}
