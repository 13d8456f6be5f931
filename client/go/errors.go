package collide

import (
	"errors"
	"fmt"
	"strings"

	"collide/internal/wire"
)

// A Code is a kind of failure. Test for one with errors.Is(err, collide.CodeNotFound).
type Code int32

// Refusals, after which nothing has changed, and notices. The numbers are the protocol's.
const (
	CodeInvalidArgument Code = iota + 1
	CodeNotFound
	CodeAlreadyExists
	CodeFailedPrecondition
	CodeOutOfRange
	CodeLimitExceeded
	CodeUnauthenticated
	CodePermissionDenied
	CodeUnimplemented
	CodeDraining
	CodeSuperseded
	CodeLagging
	CodeInternal // Also any code that is newer than this package.
)

// From the client itself. The numbers are libcollide's.
const (
	CodeTimeout      Code = 100 // The connection is still good, and the request still under way.
	CodeUnreachable  Code = 101 // Could not connect.
	CodeDisconnected Code = 102 // The connection is gone for good.
	CodeBadResponse  Code = 103 // The server broke the protocol, so the connection was closed.
	CodeUntrusted    Code = 105 // The server's certificate failed its check.
)

var clientCodeNames = map[Code]string{
	CodeTimeout:      "timeout",
	CodeUnreachable:  "unreachable",
	CodeDisconnected: "disconnected",
	CodeBadResponse:  "bad_response",
	CodeUntrusted:    "untrusted",
}

// String gives the protocol's name in lower case, such as "not_found".
func (c Code) String() string {
	if name, found := clientCodeNames[c]; found {
		return name
	}
	return plainName(wire.Code(c), "CODE_")
}

func (c Code) Error() string { return c.String() }

func plainName(value fmt.Stringer, prefix string) string {
	return strings.ToLower(strings.TrimPrefix(value.String(), prefix))
}

// An Error is any failure but that of a context.
type Error struct {
	Code    Code
	Message string
	cause   error
}

func (e *Error) Error() string { return "collide: " + e.Code.String() + ": " + e.Message }

// Is matches the error's Code.
func (e *Error) Is(target error) bool { return target == error(e.Code) }

// Unwrap gives what led to the error, such as the notice that a server sent before it hung up.
func (e *Error) Unwrap() error { return e.cause }

// A Rejection is one row of a request that was left out while the others took effect.
type Rejection struct {
	Field string // Such as "put", "transforms" or "rays".
	Row   uint32
	Err   error
}

func fail(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// failFrom is fail with a cause, whose words follow the others.
func failFrom(cause error, code Code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...) + ": " + messageOf(cause), cause}
}

func messageOf(err error) string {
	if own, ok := err.(*Error); ok {
		return own.Message
	}
	return err.Error()
}

// codeOf gives the outermost code, or 0.
func codeOf(err error) Code {
	var own *Error
	if errors.As(err, &own) {
		return own.Code
	}
	return 0
}

func decodeError(in *wire.Error) error {
	if in == nil {
		return nil
	}
	code := Code(in.Code)
	if code < CodeInvalidArgument || code > CodeInternal {
		code = CodeInternal
	}
	return &Error{Code: code, Message: in.Message}
}
