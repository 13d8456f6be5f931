package main

import (
	"errors"
	"fmt"
	"reflect"

	"collide"
)

// say prints a line of every number and string in its values, in the order of their fields.
func say(values ...any) {
	fmt.Println(flatten(nil, reflect.ValueOf(values))...)
}

func flatten(words []any, value reflect.Value) []any {
	switch kind := value.Kind(); {
	case kind == reflect.Interface:
		return flatten(words, value.Elem())
	case kind == reflect.Struct:
		for i := 0; i < value.NumField(); i++ {
			words = flatten(words, value.Field(i))
		}
		return words
	case kind == reflect.Slice:
		for i := 0; i < value.Len(); i++ {
			words = flatten(words, value.Index(i))
		}
		return words
	case kind == reflect.Bool:
		return append(words, map[bool]int{false: 0, true: 1}[value.Bool()])
	case value.CanFloat():
		return append(words, value.Float())
	case value.CanInt():
		return append(words, value.Int())
	}
	return append(words, value.Interface())
}

func codeOf(err error) collide.Code {
	var failure *collide.Error
	if err == nil {
		return 0
	} else if !errors.As(err, &failure) {
		panic(err)
	}
	return failure.Code
}

func sayContacts(contacts collide.Contacts) {
	for i := 0; i < contacts.Len(); i++ {
		say("contact", contacts.At(i))
	}
	manifolds := contacts.Manifolds
	for i, row := range manifolds.Rows {
		say("manifold", row, manifolds.Points[i], manifolds.Normals[i], manifolds.Distances[i])
	}
	for _, curve := range contacts.Curves {
		say("curve", curve.Row, curve.Closed, curve.Points)
	}
}

func sayHits(hits collide.Hits) {
	for i := 0; i < hits.Len(); i++ {
		say("hit", hits.At(i))
	}
	for _, row := range hits.Truncated {
		say("truncated", row)
	}
}

func sayRejections(rejections []collide.Rejection) {
	for _, rejection := range rejections {
		say("rejection", rejection.Field, rejection.Row, codeOf(rejection.Err))
	}
}

func sayAnswers(answers []collide.Answer) {
	for _, answer := range answers {
		say("answer", codeOf(answer.Err), answer.Separation)
		sayHits(answer.Hits)
		sayContacts(answer.Contacts)
		sayRejections(answer.Rejections)
	}
}

func sayTickResult(result *collide.TickResult) {
	say("tick", result.Number)
	sayContacts(result.Contacts)
	for i, position := range result.Moves.Positions {
		say("moved", position, result.Moves.Ground[i], result.Moves.GroundNormals[i])
	}
	sayHits(result.Moves.Hits)
	sayRejections(result.Rejections)
	sayAnswers(result.Answers)
}
