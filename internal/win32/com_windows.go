package win32

import (
	"fmt"
	"math"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// HRESULT is a failure of COM.
type HRESULT uint32

// The failures that callers tell apart.
const (
	E_NOTIMPL     HRESULT = 0x80004001
	E_NOINTERFACE HRESULT = 0x80004002
)

func (h HRESULT) Error() string { return fmt.Sprintf("COM error 0x%08X", uint32(h)) }

// Check returns the error that a result stands for, if any.
func Check(result uintptr) error {
	if int32(result) < 0 {
		return HRESULT(result)
	}
	return nil
}

// GUID reads an identifier that is known to be well formed.
func GUID(text string) *windows.GUID {
	id, err := windows.GUIDFromString("{" + text + "}")
	if err != nil {
		panic(err)
	}
	return &id
}

// Object is a pointer to a COM interface.
type Object uintptr

// Call calls a method by its place in the interface, with arguments as for a Proc.
func (o Object) Call(method int, args ...any) error {
	table := *At[uintptr](uintptr(o))
	result, _ := callAddress(*At[uintptr](table + uintptr(method)*unsafe.Sizeof(table)), append([]any{o}, args...))
	return Check(result)
}

// Get calls a method whose last argument receives an object. That may be 0.
func (o Object) Get(method int, args ...any) (got Object, err error) {
	err = o.Call(method, append(args, &got)...)
	return got, err
}

// Release gives up a reference, unless o is 0.
func (o Object) Release() {
	if o != 0 {
		_ = o.Call(2)
	}
}

// BSTR is a string of COM.
type BSTR uintptr

// NewBSTR returns a string that its receiver must free.
func NewBSTR(text string) BSTR { return BSTR(SysAllocString.Call(text)) }

// Free frees the string.
func (b BSTR) Free() { SysFreeString.Call(b) }

func (b BSTR) String() string {
	if b == 0 {
		return ""
	}
	return string(utf16.Decode(unsafe.Slice(At[uint16](uintptr(b)), SysStringLen.Int(b))))
}

// The types of a Variant.
const (
	VT_I4    = 3
	VT_R8    = 5
	VT_BSTR  = 8
	VT_BOOL  = 11
	VT_ARRAY = 0x2000
)

// Variant is VARIANT.
type Variant struct {
	Type uint16
	_    [3]uint16
	Bits uint64
	_    uint64
}

// Take clears v, and returns what it held: an int, float64, string, bool, []int32 or []float64, or else nil.
func (v *Variant) Take() any {
	defer VariantClear.Call(v)
	switch v.Type {
	case VT_I4:
		return int(int32(v.Bits))
	case VT_R8:
		return math.Float64frombits(v.Bits)
	case VT_BSTR:
		return BSTR(v.Bits).String()
	case VT_BOOL:
		return uint16(v.Bits) != 0
	case VT_ARRAY | VT_I4:
		return copyArray[int32](uintptr(v.Bits))
	case VT_ARRAY | VT_R8:
		return copyArray[float64](uintptr(v.Bits))
	}
	return nil
}

// safeArray is the start of a SAFEARRAY.
type safeArray struct {
	dimensions, _ uint16
	itemSize, _   uint32
	data          uintptr
	count         uint32
}

func copyArray[T int32 | float64](address uintptr) []T {
	array := At[safeArray](address)
	if array == nil || array.dimensions != 1 || uintptr(array.itemSize) != unsafe.Sizeof(T(0)) || array.data == 0 {
		return nil
	}
	return append([]T(nil), unsafe.Slice(At[T](array.data), array.count)...)
}
