package depend

import (
	"math/rand/v2"
	"strings"
	"testing"

	"suture.dev/suture/internal/core/model"
)

// edges gives the Services of a small cluster that a container mentions.
func edges(container Container, configMaps map[string]map[string]string) string {
	mentioned := map[Digest]bool{}
	for _, mention := range Wire("shop", []Container{container}).Mentions(reader(configMaps)) {
		mentioned[mention.Service] = true
	}
	var found []string
	for _, name := range strings.Fields("cache collector db orders otel-agent") {
		if mentioned[DigestOf(service("shop", name))] {
			found = append(found, name)
		}
	}
	if mentioned[DigestOf(service("other", "db"))] {
		found = append(found, "db.other")
	}
	return strings.Join(found, " ")
}

func reader(configMaps map[string]map[string]string) func(string) ConfigMap {
	return func(name string) ConfigMap { return ScanConfigMap("shop", configMaps[name]) }
}

func TestHostsInVariables(t *testing.T) {
	for want, settings := range map[string][]string{
		"db": {
			"DATABASE_URL=postgres://app:pw@db:5432/orders", "DSN=host=db user=app dbname=orders", "DSN=user=orders host = 'db'",
			"X=postgres://orders:ca/che@x@db/orders?user=a@cache", "X=postgres://orders:a?b#c@db", "X=postgresql+asyncpg://db/orders",
			"X=jdbc:postgresql://db/orders?user=cache", "X=jdbc:sqlserver://db:1433;databaseName=orders;password=cache:1234",
			"X=jdbc:oracle:thin:@db:1521:orders", "X=jdbc:oracle:thin:@//db:1521/orders", "X=postgres:///orders?a=b&host=db",
			"X=orders:1234@tcp(db:3306)/orders", "DSN=orders:pw@tcp(db)/cache", "X=Server=db;Database=orders;User Id=cache;",
			"X=Data Source=tcp:db,1433;Initial Catalog=orders", `X=Server=db\orders`, "ConnectionStrings__Main=db:6379,password=cache",
			"JAVA_OPTS=-Xmx1g -Ddb.host=db -Dotel.endpoint=http://collector:80 -Dapp.name=orders", "PGHOST=db", "dbHost=DB", "DB_HOST_READ_1=db",
			`X={"db":{"host": "db","name":"orders"},"tracing":{"to":{"a":1},"url":"http://collector"}}`, "X=host: db\nname: orders\n",
			"DB_HOST=db-0.db", "X=db-0.db.shop:5432", "X=db-0.db.shop.svc.cluster.local.", "X=1@db-0.db:9093", "X=dns:///db:50051",
			"X=http://${TARGET:db}/orders", "X=db:$(PORT)", "X=postgres://$(USER):$(PASSWORD)@db:$(PORT)/orders", "DB_HOST=db\n",
		},
		"cache":    {"CACHE=cache:6379", "REDIS_HOST=cache", "X=redis://:pw@cache/0"},
		"orders":   {"API=http://orders.shop.svc.cluster.local/v1", "API=http://orders.shop/v1", "API=http://orders/db?next=http://cache"},
		"db.other": {"X=db.other:5432", "X=db.other.svc"},
		"cache db": {
			"BACKENDS=cache:6379,db:5432", "X=mongodb://a:b@db:27017,cache:27017/orders?replicaSet=orders", "HOSTS=cache, db", "HOSTS=cache db",
			"KAFKA_BOOTSTRAP_SERVERS=PLAINTEXT://db:9092,PLAINTEXT://cache:9092", `X={"hosts": ["db", "cache"], "user": "orders"}`,
			"X=http://db,http://cache", "X=server.1=db:2888:3888;server.2=cache:2888:3888", "X=a=http://db;b=http://cache",
		},
		"": {
			"POSTGRES_DB=orders", "NO_PROXY=db,cache", "no_proxy=db:5432", "API=https://orders.example.test", "DB_USER=db", "PGPASSWORD=db:5432",
			"OTEL_EXPORTER_OTLP_ENDPOINT=http://collector:4317", "JAEGER_AGENT_HOST=collector", "DD_AGENT_HOST=collector", "X=collector:9411",
			"SENTRY_DSN=http://k@collector/1", "X=http://otel-agent", "COLLECTOR_SERVICE_ADDR=collector:80", "NEW_RELIC_HOST=collector",
			"LISTEN_ADDR=orders:80", "KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://db:9092", "CORS_ORIGINS=http://orders", "X=db:16", "X=db:7.2",
			"SIDECAR_IMAGE=db:2024", "X=cache:5000/db:1", "X=/var/lib/db", "X=s3://orders/db", "X=ops@orders", "RABBITMQ_VHOST=orders",
			"JAVA_OPTS=-Dhttp.nonProxyHosts=db|cache", "STORAGE_BACKEND=db", "GREETING=your orders are in the db",
		},
	} {
		for _, setting := range settings {
			name, value, _ := strings.Cut(setting, "=")
			literal := edges(Container{Env: []Variable{{Name: name, Value: value}}}, nil)
			indirect := edges(Container{EnvFrom: []Source{{ConfigMap: "a"}}}, map[string]map[string]string{"a": {name: value}})
			if literal != want || indirect != want {
				t.Errorf("%s gave %q, and %q from a ConfigMap; want %q", setting, literal, indirect, want)
			}
		}
	}
}

func TestHostsInArguments(t *testing.T) {
	env := []Variable{{Name: "STORE", Value: "db"}, {Name: "JAEGER", Value: "collector"}}
	for want, lines := range map[string][]string{
		"db": {
			"until nc -z db 5432; do sleep 1; done", "nc -w 2 -z db 5432 && echo orders", "app --host db orders", "app --db-host=db --name orders",
			"pg_isready -h db -U cache -d orders", "until nslookup db; do echo waiting for orders; done", "getent hosts db",
			"nslookup db." + ownNamespace + ".svc.cluster.local", "/bin/wait-for-it.sh db:5432 -- orders", "echo > /dev/tcp/db/5432",
			"app --to=$(STORE):5432", `nc -z "$STORE" 5432`, "nc -z ${STORE} 5432\norders", "app --verbose --target db:5432",
			"curl -H 'Host: orders' http://db",
		},
		"orders":   {"--upstream=http://orders", "curl -sf orders/health", "wget -q -O - http://orders"},
		"cache db": {"nc -z db 1 && redis-cli -h cache ping", "--peers db,cache"},
		"": {
			"orders migrate db", "--listen orders:80", "--advertise-client-urls=http://db:2379", "--zipkin.url http://collector",
			"nc -z collector 4317", "--to=$(JAEGER):80", "--image db:2024", "--password db:1234",
		},
	} {
		for _, line := range lines {
			for _, args := range [][]string{{"sh", "-c", line}, strings.Split(line, " ")} {
				if got := edges(Container{Env: env, Args: args}, nil); got != want {
					t.Errorf("%q gave %q, want %q", args, got, want)
				}
			}
		}
	}
}

var fragments = []string{
	"a", "db ", "a://", "a://b,", "://", "a:80,", "a=", `"a":`, "-a ", "$a", "$(", "${a:", "@", "a@tcp(", "{", "}", " ", ",", "nc ", "[", "\x00", "é", "\xff",
}

func TestAnyTextCanBeRead(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 4000 {
		var text string
		for range r.IntN(12) {
			text += pick(r, fragments...)
		}
		edges(Container{Env: []Variable{{Name: "a", Value: text}}, Args: []string{text}}, nil)
		for _, problem := range Parse("shop", text).Problems {
			if problem != model.Line(problem) {
				t.Fatalf("%q gave the problem %q", text, problem)
			}
		}
	}
}

// A scan that went back over the text would need hours for any of these.
func TestTheLargestValueIsReadToItsEnd(t *testing.T) {
	for _, fragment := range fragments {
		t.Run(fragment, func(t *testing.T) {
			t.Parallel()
			value := strings.Repeat(fragment, 1<<20/len(fragment)) + "\n; x=db:5432"
			if got := edges(Container{Env: []Variable{{Name: "X", Value: value}}}, nil); got != "db" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAFileToolsOperandsAreNoHosts(t *testing.T) {
	script := "chown -R cache:1000 /data && df -h orders\nnc -z db 5432"
	if got := edges(Container{Args: []string{"sh", "-c", script}}, nil); got != "db" {
		t.Errorf("the edges are %q", got)
	}
}
