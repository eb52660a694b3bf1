// Package seal encrypts a leg's conversation with age. Each job makes a key of its own, and stores it once for each
// of the job's secrets, with that secret as the passphrase. Any one of them opens the work again.
package seal

import (
	"bytes"
	"errors"
	"io"

	"filippo.io/age"
)

const (
	// MaxLocks bounds the secrets that a key is stored for, and so the work that a forged checkpoint can cause.
	MaxLocks = 16
	// workFactor takes about 16 MiB and 40 ms. The secrets are long, so it is only a second defence.
	workFactor  = 14
	maxKeyBytes = 1 << 10
)

// ErrNoSecret means that none of the secrets opens any of the locks.
var ErrNoSecret = errors.New("no secret fits")

// Key seals and opens the checkpoints of one job.
type Key struct {
	identities []age.Identity
	// recipient is nil in a key from Unlock, which only opens.
	recipient age.Recipient
	// Locks are age files that each hold the key, and may be published. With none, the key ends with its process.
	Locks [][]byte
}

// NewKey makes a key, and locks it with each of the first MaxLocks secrets.
func NewKey(secrets []string) (*Key, error) {
	identity, err := age.GenerateHybridIdentity()
	if err != nil {
		return nil, err
	}
	key := &Key{identities: []age.Identity{identity}, recipient: identity.Recipient()}
	for _, secret := range secrets[:min(len(secrets), MaxLocks)] {
		passphrase, err := age.NewScryptRecipient(secret)
		if err != nil {
			return nil, err
		}
		passphrase.SetWorkFactor(workFactor)
		var lock bytes.Buffer
		err = encrypt(&lock, passphrase, func(w io.Writer) error {
			_, err := io.WriteString(w, identity.String())
			return err
		})
		if err != nil {
			return nil, err
		}
		key.Locks = append(key.Locks, lock.Bytes())
	}
	return key, nil
}

// Unlock returns the key that locks hold.
func Unlock(locks [][]byte, secrets []string) (*Key, error) {
	for _, secret := range secrets {
		passphrase, err := age.NewScryptIdentity(secret)
		if err != nil {
			return nil, err
		}
		passphrase.SetMaxWorkFactor(workFactor)
		for _, lock := range locks {
			content, err := age.Decrypt(bytes.NewReader(lock), passphrase)
			if errors.Is(err, age.ErrIncorrectIdentity) {
				continue
			} else if err != nil {
				return nil, err
			}
			identities, err := age.ParseIdentities(io.LimitReader(content, maxKeyBytes))
			return &Key{identities: identities, Locks: locks}, err
		}
	}
	return nil, ErrNoSecret
}

// Seal encrypts to out what write writes.
func (k *Key) Seal(out io.Writer, write func(io.Writer) error) error {
	return encrypt(out, k.recipient, write)
}

// Open undoes Seal. Reading fails where sealed was changed or cut short.
func (k *Key) Open(sealed io.Reader) (io.Reader, error) { return age.Decrypt(sealed, k.identities...) }

func encrypt(out io.Writer, to age.Recipient, write func(io.Writer) error) error {
	plain, err := age.Encrypt(out, to)
	if err != nil {
		return err
	}
	if err := write(plain); err != nil {
		return err
	}
	return plain.Close()
}
