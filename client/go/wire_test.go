package collide

import (
	"math/rand"
	"reflect"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// fill gives every field a value that is not zero, but for those of an interface type.
func fill(value reflect.Value, random *rand.Rand) {
	switch value.Kind() {
	case reflect.Struct:
		for i := 0; i < value.NumField(); i++ {
			fill(value.Field(i), random)
		}
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 2, 2))
		fill(value.Index(0), random)
		fill(value.Index(1), random)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), random)
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Interface:
	default:
		value.Set(reflect.ValueOf(1 + random.Intn(1000)).Convert(value.Type()))
	}
}

func filled[T any](like T, random *rand.Rand) T {
	value := reflect.New(reflect.TypeOf(like)).Elem()
	fill(value, random)
	return value.Interface().(T)
}

// noteFields marks each field of a message and of those within it as set, or else as seen.
func noteFields(message protoreflect.Message, set map[protoreflect.FullName]bool) {
	fields := message.Descriptor().Fields()
	for i := 0; i < fields.Len(); i++ {
		field := fields.Get(i)
		set[field.FullName()] = set[field.FullName()] || message.Has(field)
		switch value := message.Get(field); {
		case field.Message() == nil || !message.Has(field):
		case field.IsList():
			for row := 0; row < value.List().Len(); row++ {
				noteFields(value.List().Get(row).Message(), set)
			}
		default:
			noteFields(value.Message(), set)
		}
	}
}

func TestEveryFieldOfATickIsSentAndReadBack(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	tick := filled(Tick{}, random)
	for _, shape := range []Shape{ShapeID(0), Sphere{}, Box{}, Capsule{}, Cylinder{}, Cone{},
		Ellipsoid{}, Hull{}, Mesh{}, Heightfield{}, Compound{}, Scaled{}, Torus{}, Nurbs{}, Implicit{}} {
		tick.PutBody(Body{Shape: filled(shape, random), Pose: filled(Pose{}, random)})
	}
	sweeps, overlaps, pair := filled(Sweeps{}, random), filled(Overlaps{}, random), filled(Pair{}, random)
	sweeps.Shape, overlaps.Shape = ShapeID(1), ShapeID(2)
	pair.A, pair.B.Body, pair.B.Shape = Operand{Body: 3}, 0, ShapeID(4)
	for _, kind := range []QueryKind{filled(Rays{}, random), sweeps, overlaps, pair,
		filled(Touching{}, random)} {
		tick.Query(Query{Kind: kind})
	}

	message := tick.encode()
	if got := decodeTick(message); !reflect.DeepEqual(*got, tick) {
		t.Errorf("\n got %+v\nwant %+v", *got, tick)
	}
	set := map[protoreflect.FullName]bool{}
	noteFields(message.ProtoReflect(), set)
	for name, sent := range set {
		if !sent {
			t.Errorf("nothing sets %s", name)
		}
	}
}
