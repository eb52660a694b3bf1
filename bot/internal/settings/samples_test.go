package settings

import "testing"

func TestCredentialsOfTheFirstReleaseOpen(t *testing.T) {
	got, err := Stored("testdata/formats/v1")
	if want := (Credentials{AppID: 17, PrivateKey: "an example, and no key\n", WebhookSecret: "example-secret"}); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}
