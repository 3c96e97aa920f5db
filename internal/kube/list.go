package kube

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A list in protobuf is a prefix and then a runtime.Unknown. These are the numbers of the field that holds the list, and of the list's own.
const (
	protobufPrefix                  = "k8s\x00"
	listField, metaField, itemField = 2, 1, 2
)

type protobuf interface{ Unmarshal([]byte) error }

// Each lists a resource, and visits each object as it arrives, in a copy of blank. The API server's cache gives no
// pages, and a whole list of pods takes ten times the memory of all else that a replica holds.
func (c *Cluster) Each(ctx context.Context, r Resource, namespace string, options metav1.ListOptions, blank client.Object, visit func(client.Object)) (metav1.ListMeta, error) {
	accepted := runtime.ContentTypeJSON
	if scheme.Scheme.Recognizes(r.GroupVersionKind) {
		accepted = runtime.ContentTypeProtobuf + ", " + accepted
	}
	body, err := c.Core.Get().AbsPath(groupPath(r.GroupVersion().String())).NamespaceIfScoped(namespace, namespace != "").Resource(r.Plural).
		VersionedParams(&options, scheme.ParameterCodec).SetHeader("Accept", accepted).Stream(ctx)
	if err != nil {
		return metav1.ListMeta{}, err
	}
	defer body.Close() //nolint:errcheck // it was only read
	reply, l := bufio.NewReader(body), &listing{blank: blank, visit: visit}
	if prefix, _ := reply.Peek(len(protobufPrefix)); string(prefix) == protobufPrefix {
		_, _ = reply.Discard(len(prefix)) // which is in the buffer
		err = l.readProtobuf(reply)
	} else {
		err = l.readJSON(reply)
	}
	if err != nil {
		return metav1.ListMeta{}, fmt.Errorf("read the list of %s: %w", r.Plural, err)
	}
	return l.meta, nil
}

type listing struct {
	blank client.Object
	visit func(client.Object)
	meta  metav1.ListMeta
}

func (l *listing) readJSON(reply io.Reader) error {
	var list struct {
		Metadata *metav1.ListMeta       `json:"metadata"`
		Items    []runtime.RawExtension `json:"items"`
	}
	text, err := io.ReadAll(reply)
	if err != nil {
		return err
	}
	if err := utiljson.Unmarshal(text, &list); err != nil || list.Metadata == nil {
		return errors.Join(errNoList, err)
	}
	l.meta = *list.Metadata
	for _, item := range list.Items {
		o := l.blank.DeepCopyObject().(client.Object)
		if err := utiljson.Unmarshal(item.Raw, o); err != nil {
			return err
		}
		l.visit(o)
	}
	return nil
}

var errNoList = errors.New("the reply is not a list")

func (l *listing) readProtobuf(reply *bufio.Reader) error {
	outcome := errNoList
	err := eachField(reply, func(number protowire.Number, value io.Reader) error {
		if number != listField {
			return nil
		}
		outcome = nil
		var buffer bytes.Buffer
		return eachField(bufio.NewReader(value), func(number protowire.Number, value io.Reader) error {
			buffer.Reset()
			if _, err := buffer.ReadFrom(value); err != nil {
				return err
			}
			return l.take(number, buffer.Bytes())
		})
	})
	return cmp.Or(err, outcome)
}

func (l *listing) take(number protowire.Number, value []byte) error {
	switch number {
	case metaField:
		return l.meta.Unmarshal(value)
	case itemField:
		o := l.blank.DeepCopyObject().(client.Object)
		message, is := o.(protobuf)
		if !is {
			return errNoList
		}
		if err := message.Unmarshal(value); err != nil {
			return err
		}
		l.visit(o)
	}
	return nil
}

// eachField reads a message all of whose fields have a length. It skips what read leaves of each.
func eachField(message *bufio.Reader, read func(protowire.Number, io.Reader) error) error {
	for {
		tag, err := binary.ReadUvarint(message)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		number, kind := protowire.DecodeTag(tag)
		length, err := binary.ReadUvarint(message)
		if err != nil || kind != protowire.BytesType || length > math.MaxInt64 {
			return cmp.Or(err, errNoList)
		}
		value := &whole{io.LimitedReader{R: message, N: int64(length)}}
		if err := read(number, value); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, value); err != nil {
			return err
		}
	}
}

// whole is a value that must not end early, or a list that was cut short would say that the rest is gone.
type whole struct{ rest io.LimitedReader }

func (w *whole) Read(p []byte) (int, error) {
	n, err := w.rest.Read(p)
	if errors.Is(err, io.EOF) && w.rest.N > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
