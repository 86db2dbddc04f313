package rfb

import (
	"crypto/aes"
	"crypto/md5"
	"crypto/rand"
	"fmt"
	"math/big"
)

// sendAppleCredentials is security type 30: Diffie-Hellman gives an AES key for the username and the
// password. It proves nothing about the server, and encrypts nothing that follows.
func (l *login) sendAppleCredentials() {
	const shortestKey, longestKey, field = 64, 1024, 64 // bytes
	generator, length := big.NewInt(int64(l.u16())), l.u16()
	if length < shortestKey || length > longestKey {
		l.fail("a key of %d bytes", length)
		return
	}
	prime, theirs := new(big.Int).SetBytes(l.bytes(length)), new(big.Int).SetBytes(l.bytes(length))
	if prime.BitLen() <= 8*(length-1) || generator.BitLen() < 2 || theirs.BitLen() < 2 {
		l.fail("a key that hides nothing")
	}
	if l.err != nil {
		return
	}
	if max(len(l.Username), len(l.Password)) >= field {
		l.err = fmt.Errorf("%w: Apple's login takes a username and a password of %d bytes at most", ErrLogin, field-1)
		return
	}
	random := make([]byte, shortestKey+2*field)
	_, _ = rand.Read(random)
	private, credentials := new(big.Int).SetBytes(random[:shortestKey]), random[shortestKey:]
	power := func(base *big.Int) []byte {
		return new(big.Int).Exp(base, private, prime).FillBytes(make([]byte, length))
	}

	copy(credentials, l.Username+"\x00")
	copy(credentials[field:], l.Password+"\x00")
	key := md5.Sum(power(theirs))
	cipher, _ := aes.NewCipher(key[:]) // its length is right
	for at := 0; at < len(credentials); at += aes.BlockSize {
		cipher.Encrypt(credentials[at:], credentials[at:])
	}
	l.send(credentials, power(generator))
}
