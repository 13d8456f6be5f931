package collide

import "unsafe"

// recast views a column as another type that is made of the same numbers, such as vectors as their
// coordinates, without a copy. It leaves out a last row that is not whole.
func recast[To, From any](column []From) []To {
	var to To
	var from From
	count := len(column) * int(unsafe.Sizeof(from)) / int(unsafe.Sizeof(to))
	if count == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(&column[0])), count)
}

// at gives a row, or zeros if the column was not sent.
func at[T any](column []T, row int) (value T) {
	if row < len(column) {
		value = column[row]
	}
	return value
}

func clone[T any](column []T) []T { return append([]T(nil), column...) }

// padded appends zeros up to a length.
func padded[T any](column []T, length int) []T {
	for zero := *new(T); len(column) < length; {
		column = append(column, zero)
	}
	return column
}

func convert[From, To any](items []From, one func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	out := make([]To, len(items))
	for i := range items {
		out[i] = one(items[i])
	}
	return out
}

// gather gives those rows of a column, in that order. A column that was not sent stays so.
func gather[T any](column []T, rows []int) []T {
	if len(column) == 0 {
		return nil
	}
	return convert(rows, func(row int) T { return at(column, row) })
}
