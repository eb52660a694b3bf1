//go:build ci

package bot_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/bot/internal/apptest"
	"github.com/surehand-dev/surehand/bot/internal/store"
	"github.com/surehand-dev/surehand/bot/internal/storetest"
	"github.com/surehand-dev/surehand/internal/githubtest"
)

const (
	soakVariable = "SUREHAND_SOAK_DELIVERIES"
	// issuesPerRepository is as many tasks as the default daily budget lets run at once.
	issuesPerRepository = 10
	soakSenders         = 8
)

// soak is three replicas behind a load balancer.
type soak struct {
	*testing.T
	github       *apptest.GitHub
	postgres     *storetest.Postgres
	environment  []string
	replicas     [3]atomic.Pointer[process]
	repositories []*soakRepository

	acknowledged, resent, faults atomic.Int64
	withholding, withheld        atomic.Bool
	kills, restarts              int
}

// TestSoak gives each command an issue of its own. The full run:
//
//	SUREHAND_SOAK_DELIVERIES=10000 go test -tags ci ./bot -run Soak -v -timeout 1h
func TestSoak(t *testing.T) {
	t.Parallel()
	size, err := strconv.Atoi(cmp.Or(os.Getenv(soakVariable), "100"))
	if err != nil || size < 100 {
		t.Fatalf("%s must be a number, 100 or more", soakVariable)
	}
	s := &soak{T: t, github: apptest.NewUnchecked(t), postgres: storetest.StartPostgres(t)}
	deliveries, commands := s.plan(size)
	s.environment = botEnvironment(t, s.github, s.postgres.URL)
	for i := range s.replicas {
		s.replicas[i].Store(startBot(t, s.environment))
	}
	s.balance()
	s.github.Intercept(s.withholdDispatches)
	s.spoilGitHub()

	started, finishAdmitting := time.Now(), s.startAdmitting()
	defer finishAdmitting()
	rounds := max(size/500, 1)
	for round := range rounds {
		s.round(deliveries[size*round/rounds:size*(round+1)/rounds], round)
	}
	lastFault := time.Now()
	database := storetest.Open(t, s.postgres.URL)
	s.drain(database, lastFault)
	t.Logf("%d deliveries (%d sent again for want of an answer), %d SIGKILLs, %d crashes of PostgreSQL, %d faults of GitHub's; none pending after %s",
		s.acknowledged.Load(), s.resent.Load(), s.kills, s.restarts, s.faults.Load(), time.Since(started).Round(time.Second))
	if failed, err := database.Recent(t.Context(), store.Filter{Outcome: store.Failed}); err != nil || len(failed) > 0 {
		t.Errorf("deliveries failed: %+v %v", failed, err)
	}
	finishAdmitting()
	s.wantOneTaskEach(commands)
}

// plan makes every tenth delivery a repeat of a recent one, by turns under the same id and under a new one.
// A large run has plain comments between its commands, since each command costs a real admit.
func (s *soak) plan(size int) (deliveries []apptest.Delivery, commands int) {
	var repository *soakRepository
	var event githubtest.Event
	for i := 1; i <= size; i++ {
		switch {
		case i%20 == 0:
			deliveries = append(deliveries, repository.Delivery(event))
		case i%10 == 0:
			deliveries = append(deliveries, deliveries[len(deliveries)-1-i%7])
		case (i-1)%max(size/1400, 1) != 0:
			deliveries = append(deliveries, repository.Delivery(repository.AddComment(repository.issues, apptest.Writer, "Thanks.")))
		default:
			commands++
			if repository == nil || repository.issues == issuesPerRepository {
				n := len(s.repositories)
				repository = &soakRepository{Repository: s.github.Install(int64(1+n/2), fmt.Sprintf("example-%d/project-%d", n/2, n))}
				s.repositories = append(s.repositories, repository)
			}
			repository.issues = repository.OpenIssue("reporter", "It leaks", "").Number
			event = repository.AddComment(repository.issues, apptest.Writer, "/surehand fix it")
			deliveries = append(deliveries, repository.Delivery(event))
		}
	}
	return deliveries, commands
}

func (s *soak) balance() {
	var turn atomic.Int64
	balancer := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			target, _ := url.Parse(s.replicas[turn.Add(1)%3].Load().url) // the bot has said where it listens
			r.SetURL(target)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	s.Cleanup(balancer.Close)
	s.github.SetHook(balancer.URL + "/webhook")
}

func (s *soak) spoilGitHub() {
	var mu sync.Mutex
	dice := rand.New(rand.NewPCG(1, 1))
	s.github.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		mu.Lock()
		roll := dice.IntN(100)
		mu.Unlock()
		if roll > 4 {
			next.ServeHTTP(w, r)
			return
		}
		s.faults.Add(1)
		switch roll {
		case 0, 1:
			apptest.Refuse(w, http.StatusInternalServerError+3*roll, "Server Error")
		case 2:
			w.Header().Set("Retry-After", "1")
			apptest.Refuse(w, http.StatusTooManyRequests, "You have exceeded a secondary rate limit")
		case 3:
			next.ServeHTTP(httptest.NewRecorder(), r)
			apptest.Refuse(w, http.StatusBadGateway, "Server Error")
		case 4:
			next.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
	})
}

// round sends its deliveries in three parts, and breaks something while each is under way.
func (s *soak) round(deliveries []apptest.Delivery, number int) {
	for i, breakage := range []func(){
		func() { s.kill(number % 3) },
		func() { s.postgres.Restart(); s.restarts++ },
		s.killAllAfterADispatch,
	} {
		s.withholding.Store(i == 2)
		part := deliveries[len(deliveries)*i/3 : len(deliveries)*(i+1)/3]
		underWay := s.acknowledged.Load() + int64(len(part)/3)
		var senders sync.WaitGroup
		var next atomic.Int64
		for range soakSenders {
			senders.Go(func() {
				for n := next.Add(1); n <= int64(len(part)); n = next.Add(1) {
					s.sendUntilAcknowledged(part[n-1])
				}
			})
		}
		s.replicas[0].Load().await("deliveries are acknowledged", func() bool { return s.acknowledged.Load() >= underWay })
		breakage()
		senders.Wait()
	}
}

func (s *soak) sendUntilAcknowledged(d apptest.Delivery) {
	for s.github.Send(d) != http.StatusAccepted && s.Context().Err() == nil {
		s.resent.Add(1)
		time.Sleep(50 * time.Millisecond)
	}
	s.acknowledged.Add(1)
}

func (s *soak) kill(replicas ...int) {
	for _, i := range replicas {
		s.replicas[i].Load().end(syscall.SIGKILL)
		s.kills++
	}
	for _, i := range replicas {
		s.replicas[i].Store(startBot(s.T, s.environment))
	}
}

// killAllAfterADispatch hits the worst moment for certain: GitHub has started a run, and no replica has heard of it.
func (s *soak) killAllAfterADispatch() {
	s.replicas[0].Load().await("a dispatch is withheld", s.withheld.Load)
	s.kill(0, 1, 2)
	s.withheld.Store(false)
}

// withholdDispatches carries the next one out and never answers, once withholding is set.
func (s *soak) withholdDispatches(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if !s.withholding.Load() || !strings.HasSuffix(r.URL.Path, "/dispatches") {
		next.ServeHTTP(w, r)
		return
	}
	reply := httptest.NewRecorder()
	if next.ServeHTTP(reply, r); reply.Code == http.StatusNoContent && s.withholding.CompareAndSwap(true, false) {
		s.withheld.Store(true)
		<-r.Context().Done()
	}
	panic(http.ErrAbortHandler)
}

// drain waits until nothing is pending.
func (s *soak) drain(database *store.Store, lastFault time.Time) {
	redeployed := false
	for least, progress := -1, time.Now(); ; time.Sleep(200 * time.Millisecond) {
		pending, err := database.Backlog(s.Context())
		switch {
		case err != nil:
			s.Fatal(err)
		case pending == 0:
			return
		case pending != least:
			least, progress = pending, time.Now()
		case time.Since(progress) > 10*time.Minute:
			stuck, _ := database.Recent(s.Context(), store.Filter{Outcome: store.Pending, Limit: 5})
			s.Fatalf("%d deliveries stay pending, such as %+v", pending, stuck)
		}
		// A new leader looks for lost jobs at once, which spares CI half a minute. The full run waits.
		if !redeployed && os.Getenv(soakVariable) == "" && time.Since(lastFault) > store.RescueAfter {
			for i := range s.replicas {
				if code := s.replicas[i].Load().end(syscall.SIGTERM); code != 0 {
					s.Errorf("SIGTERM ended a replica with %d", code)
				}
				s.replicas[i].Store(startBot(s.T, s.environment))
			}
			redeployed = true
		}
	}
}
