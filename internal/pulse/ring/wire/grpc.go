package wire

import (
	"context"
	"fmt"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/peer"

	"suture.dev/suture/internal/pulse/window"
)

const (
	// MaxReportBytes has room for the longest names of 5,000 nodes, which is the most that Kubernetes supports.
	MaxReportBytes = 2 << 20
	maxPulseBytes  = window.MaxTokenBytes + 1<<10
	// flowBytes is the window of HTTP/2's flow control. To size one itself, gRPC would answer each message with a ping.
	flowBytes = 1 << 20
)

// ToLeader is the follower's end of a call to Follow.
type ToLeader = grpc.BidiStreamingClient[Report, Pulse]

// ToFollower is the leader's end.
type ToFollower = grpc.BidiStreamingServer[Report, Pulse]

// Serve answers until the Line is cut.
func (l *Line) Serve(service RingServer) {
	server := grpc.NewServer(grpc.MaxRecvMsgSize(MaxReportBytes), grpc.ConnectionTimeout(handshakeTimeout),
		grpc.StaticStreamWindowSize(flowBytes), grpc.StaticConnWindowSize(flowBytes))
	RegisterRingServer(server, service)
	_ = server.Serve(listener{l, grpcProtocol}) // it ends only with the listener
	server.Stop()
}

// Caller gives the member that made a call, as its certificate names it.
func Caller(call ToFollower) string {
	p, _ := peer.FromContext(call.Context())
	return p.Addr.(Address).Member
}

// Follow calls a leader, on a connection that lasts as long as the context.
func (l *Line) Follow(ctx context.Context, leader Address) (ToLeader, error) {
	client, err := grpc.NewClient("passthrough:///"+leader.Member,
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return l.dial(ctx, leader, grpcProtocol) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()), // the connection comes with its TLS
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxPulseBytes)),
		grpc.WithStaticStreamWindowSize(flowBytes), grpc.WithStaticConnWindowSize(flowBytes),
	)
	if err != nil {
		return nil, fmt.Errorf("call %s: %w", leader, err)
	}
	context.AfterFunc(ctx, func() { _ = client.Close() }) // it fails only if it is closed already
	return NewRingClient(client).Follow(ctx)
}
