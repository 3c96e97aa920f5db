package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/operator"
)

func (a *app) run() *cobra.Command {
	var options operator.Options
	var level slog.Level
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the operator",
		Long: `Run a replica of the operator until it is interrupted. The replicas on one cluster form a
ring and elect a leader; run one, three or five. The leader repairs only where a policy says
Enforce, and observes everywhere else. Logs go to stderr, as JSON with -o json.`,
		Example: "  suture run\n  suture run --namespaces shop,payments --metrics-address 127.0.0.1:9090 -o json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			handlerOptions := &slog.HandlerOptions{Level: level}
			options.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), handlerOptions))
			if a.output == "json" {
				options.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), handlerOptions))
			}
			return a.operate(cmd.Context(), options)
		},
	}
	cmd.Flags().StringSliceVar(&options.Namespaces, "namespaces", nil, "Watch only these namespaces (default all)")
	cmd.Flags().DurationVar(&options.Interval, "interval", policy.Interval, "Longest time between evaluations, from 100ms to 1m")
	cmd.Flags().StringVar(&options.MetricsAddress, "metrics-address", "127.0.0.1:0", "Where to serve /metrics, /readyz and /healthz, over plain HTTP; port 0 is any free one")
	cmd.Flags().StringVar(&options.SecureMetricsAddress, "secure-metrics-address", "", "Where to serve them over HTTPS too, /metrics only to a token that may get /metrics (default nowhere)")
	cmd.Flags().StringVar(&options.ProfileAddress, "profile-address", "", "Where on the loopback to serve Go's profiles, at /debug/pprof/ (default nowhere)")
	cmd.Flags().StringVar(&options.RingAddress, "ring-address", "127.0.0.1:0", "Where to listen for the other replicas, who must be able to dial it")
	cmd.Flags().StringVar(&options.AdmissionAddress, "admission-address", "127.0.0.1:0", "Where to serve the webhooks, for the API server")
	cmd.Flags().StringVar(&options.StateDir, "state-dir", "", "A `directory` of its own for Raft's state, which may be lost (default a temporary one)")
	cmd.Flags().TextVar(&level, "log-level", slog.LevelInfo, "Least `level` to log: debug, info, warn or error")
	cmd.Flags().BoolVar(&options.Sleep, "sleep", false, "Put namespaces to sleep and wake them, as their SleepInfos say")
	receiverFlags(cmd, &options.Alerts)
	cmd.Flags().StringVar(&options.RunbookPrometheusURL, "runbook-prometheus-url", "", "The `URL` of the Prometheus that any Runbook may query (default none)")
	cmd.Flags().StringVar(&options.RunbookPrometheusTokenFile, "runbook-prometheus-token-file", "", "A `file` with a bearer token for that Prometheus")
	sourceFlags(cmd, &options.Sources)
	return cmd
}

func receiverFlags(cmd *cobra.Command, r *operator.Receiver) {
	flags := cmd.Flags()
	flags.StringVar(&r.Address, "alerts-address", "", "Where to receive Alertmanager's webhook, at /alerts (default nowhere)")
	flags.StringVar(&r.TokenFile, "alerts-token-file", "", "A `file` with the bearer tokens that may post alerts, one on each line")
	flags.StringVar(&r.CertFile, "alerts-cert-file", "", "A `file` with a certificate, to receive alerts over HTTPS")
	flags.StringVar(&r.KeyFile, "alerts-key-file", "", "A `file` with that certificate's key")
}

func sourceFlags(cmd *cobra.Command, s *operator.Sources) {
	flags := cmd.Flags()
	flags.IntVar(&s.NodeExporterPort, "node-exporter-port", 9100, "The `port` of node-exporter on each node; 0 for none")
	flags.StringVar(&s.EtcdURL, "etcd-metrics-url", "", "The `URL` of etcd's own metrics, to read beside the API server's")
	flags.StringVar(&s.EtcdCAFile, "etcd-ca-file", "", "A `file` with the CA that signed etcd's certificate")
	flags.StringVar(&s.EtcdCertFile, "etcd-cert-file", "", "A `file` with a client certificate for etcd")
	flags.StringVar(&s.EtcdKeyFile, "etcd-key-file", "", "A `file` with that certificate's key")
	flags.StringVar(&s.PrometheusURL, "prometheus-url", "", "The `URL` of the Prometheus that answers --promql")
	flags.StringVar(&s.PrometheusTokenFile, "prometheus-token-file", "", "A `file` with a bearer token for Prometheus")
	flags.StringArrayVar(&s.Queries, "promql", nil, "Take a dimension of the fault vector from an instant query, as `DIMENSION=QUERY`; may be repeated")
}

func (a *app) operate(ctx context.Context, options operator.Options) error {
	const least, most = 100 * time.Millisecond, time.Minute
	if options.Interval < least || options.Interval > most {
		return fmt.Errorf("--interval must be from %v to %v", least, most)
	}
	var namespaces []string
	for _, name := range append(options.Namespaces, a.flags.namespace()) {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(namespaces, name) {
			namespaces = append(namespaces, name)
		}
	}
	if len(namespaces) == 0 && options.Namespaces != nil {
		return errors.New("--namespaces names no namespace; leave it out to watch all")
	}
	if err := checkNamespaces(namespaces...); err != nil {
		return err
	}
	options.Namespaces = namespaces
	config, err := a.flags.config()
	if err != nil {
		return err
	}
	cluster, err := kube.Connect(config)
	if err != nil {
		return err
	}
	klog.SetSlogLogger(options.Log)
	if err := operator.Run(ctx, cluster, options); ctx.Err() == nil {
		return err
	}
	return nil
}
