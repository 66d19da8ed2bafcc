"""One real Kafka broker, which is its own controller, on a loopback address of its own."""

import socket
import subprocess
import uuid
from contextlib import closing
from pathlib import Path

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer, TopicPartition
from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    AclOperation,
    AclPermissionType,
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewTopic,
    ResourcePatternType,
    ResourceType,
)

from harness.cluster import eventually
from harness.etcd import own_host
from harness.programs import ROOT, lacking, tool
from harness.secrets import Authority
from harness.server import PATIENCE_S

JARS = ROOT / "build/test-programs/kafka"
PASSWORD = "correct horse=battery"
USERS = ("trusted", "limited")  # The first may do anything, as may the plaintext port's callers.
PLAIN_PORT, SASL_PORT, TLS_PORT, CONTROLLER_PORT = range(19092, 19096)
CLUSTER_ID = "ZmVhdGQtdGVzdC1icm9rZQ"
QUIET = {"log_level": 0, "reconnect.backoff.max.ms": 200}
COORDINATOR_NOT_READY = {
    KafkaError.NOT_COORDINATOR,
    KafkaError.COORDINATOR_NOT_AVAILABLE,
    KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
}


def write_properties(path: Path, settings: dict) -> Path:
    path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    return path


class Broker:
    """`address` is plaintext. `sasl_address` asks for a password, and `tls_address` adds TLS."""

    def __init__(self, directory: Path) -> None:
        if not (JARS / "pom.xml").exists():
            lacking("Kafka's jars are missing: `tools/test.sh kafka` installs them")
        self.directory, self.host = directory, own_host()
        self.address, self.sasl_address, self.tls_address = (
            f"{self.host}:{port}" for port in (PLAIN_PORT, SASL_PORT, TLS_PORT)
        )
        self.process: subprocess.Popen | None = None
        self.authority = Authority(directory)
        self.client_settings = {"bootstrap.servers": self.address} | QUIET
        # All that `kafka-storage format` must leave for a quorum that is fixed, without its JVM.
        (directory / "data").mkdir()
        identity = {"version": 1, "node.id": 1, "cluster.id": CLUSTER_ID}
        write_properties(directory / "data/meta.properties", identity)
        self._settings = write_properties(
            directory / "server.properties", self._layout() | self._security()
        )

    def _layout(self) -> dict:
        public = (
            f"PLAINTEXT://{self.address},SASL_PLAINTEXT://{self.sasl_address},"
            f"SASL_SSL://{self.tls_address}"
        )
        return {
            "node.id": 1,
            "process.roles": "broker,controller",
            "controller.quorum.voters": f"1@{self.host}:{CONTROLLER_PORT}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{public},CONTROLLER://{self.host}:{CONTROLLER_PORT}",
            "advertised.listeners": public,
            "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,"
            "SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL",
            "log.dirs": self.directory / "data",
            "log.cleaner.dedupe.buffer.size": 2 << 20,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "broker.heartbeat.interval.ms": 500,
            "broker.session.timeout.ms": 4000,  # A restart waits this out.
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 100,
        }

    def _security(self) -> dict:
        files = self.authority.issue(self.directory / "broker", self.host)
        keystore = self.directory / "keystore.pem"
        keystore.write_text(files["tls_key"].read_text() + files["tls_cert"].read_text())
        users = " ".join(f'user_{user}="{PASSWORD}"' for user in USERS)
        login = f"org.apache.kafka.common.security.plain.PlainLoginModule required {users};"
        return {
            "sasl.enabled.mechanisms": "PLAIN",
            "listener.name.sasl_plaintext.plain.sasl.jaas.config": login,
            "listener.name.sasl_ssl.plain.sasl.jaas.config": login,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": keystore,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:trusted",
        }

    def start(self) -> "Broker":
        java = [tool("java"), "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        java += ["-Xms256m", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"]
        java += ["-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", f"{JARS}/*"]
        with (self.directory / "broker.log").open("ab") as log:
            self.process = subprocess.Popen(
                [*java, "kafka.Kafka", self._settings], stdout=log, stderr=log
            )
        eventually(self._is_listening, self._log)
        self.admin = AdminClient(self.client_settings)
        self.admin.list_topics(timeout=PATIENCE_S)
        sizes = {"message.max.bytes": 64 << 20, "batch.size": 16384}
        self.producer = Producer(self.client_settings | sizes | {"enable.idempotence": True})
        return self

    def _log(self) -> str:
        return (self.directory / "broker.log").read_text()

    def _is_listening(self) -> bool:
        assert self.process.poll() is None, self._log()
        with socket.socket() as probe:
            return probe.connect_ex((self.host, PLAIN_PORT)) == 0

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        if self.process is not None:
            self.kill()

    def create_topic(self, name: str = "", partitions: int = 1, **config: object) -> "Topic":
        """Each keyword is a setting: max_message_bytes is max.message.bytes."""
        name = name or f"t{uuid.uuid4().hex[:12]}"
        settings = {key.replace("_", "."): str(value) for key, value in config.items()}
        self.admin.create_topics([NewTopic(name, partitions, config=settings)])[name].result()
        eventually(lambda: name in self.admin.list_topics(timeout=PATIENCE_S).topics, name)
        return Topic(self, name)

    def allow(self, user: str, kind: str, name: str, *operations: str) -> None:
        resource = (ResourceType[kind], name, ResourcePatternType.LITERAL)
        rules = [
            AclBinding(*resource, f"User:{user}", "*", AclOperation[each], AclPermissionType.ALLOW)
            for each in operations
        ]
        for created in self.admin.create_acls(rules).values():
            created.result()
        # The broker hears of them a moment after its controller.
        theirs = AclBindingFilter(
            *resource, f"User:{user}", "*", AclOperation.ANY, AclPermissionType.ANY
        )
        eventually(lambda: set(rules) <= set(self.admin.describe_acls(theirs).result()), name)


class Topic:
    def __init__(self, broker: Broker, name: str) -> None:
        self.broker, self.name = broker, name

    def beside(self, suffix: str) -> "Topic":
        return Topic(self.broker, self.name + suffix)

    def _partitions(self, offset: int = -1001) -> list[TopicPartition]:
        found = self.broker.admin.list_topics(timeout=PATIENCE_S).topics[self.name]
        return [TopicPartition(self.name, number, offset) for number in found.partitions]

    def setting(self, name: str) -> str:
        [described] = self.broker.admin.describe_configs(
            [ConfigResource("topic", self.name)]
        ).values()
        return described.result()[name].value

    def set(self, name: str, value: object) -> None:
        change = ConfigEntry(name, str(value), incremental_operation=AlterConfigOpType.SET)
        resource = ConfigResource("topic", self.name, incremental_configs=[change])
        self.broker.admin.incremental_alter_configs([resource])[resource].result()
        eventually(lambda: self.setting(name) == str(value), name)

    def send(self, records, **options: object) -> None:
        """Delivers (key, value) pairs, in order. The keywords are those of Producer.produce."""
        failures = []
        for key, value in records:
            self.broker.producer.produce(
                self.name, value, key, on_delivery=lambda e, _: failures.append(e), **options
            )
        self.broker.producer.list_topics(self.name, PATIENCE_S)  # Or it asks in a second.
        assert self.broker.producer.flush(PATIENCE_S) == 0
        assert not any(failures)

    def _consumer(self, group: str) -> Consumer:
        own = {"group.id": group, "enable.auto.commit": False, "enable.partition.eof": True}
        return Consumer(self.broker.client_settings | own | {"fetch.wait.max.ms": 10})

    def read(self) -> list[Message]:
        """All that it holds, in order for each partition."""
        consumer, messages = self._consumer("reader"), []
        unfinished = {each.partition for each in self._partitions()}
        consumer.assign(self._partitions(0))
        while unfinished:
            message = consumer.poll(PATIENCE_S)
            if message.error() is None:
                messages.append(message)
            else:
                assert message.error().code() == KafkaError._PARTITION_EOF, message.error()
                unfinished.discard(message.partition())
        consumer.close()
        return messages

    def _ask_coordinator(self, group: str, request) -> list[TopicPartition]:
        """A broker that has just started names itself coordinator a moment before it is one."""

        def attempt():
            with closing(self._consumer(group)) as consumer:
                try:
                    return request(consumer)
                except KafkaException as fault:
                    if fault.args[0].code() not in COORDINATOR_NOT_READY:
                        raise

        return eventually(attempt, f"the coordinator of {group}")

    def commit(self, group: str, **position: int) -> None:
        """Sets the group's place in the first partition."""
        offsets = [TopicPartition(self.name, 0, **position)]
        self._ask_coordinator(group, lambda each: each.commit(offsets=offsets, asynchronous=False))

    def committed(self, group: str) -> int:
        """How many of its records the group is done with."""
        wanted = self._partitions()
        offsets = self._ask_coordinator(group, lambda each: each.committed(wanted, PATIENCE_S))
        return sum(max(each.offset, 0) for each in offsets)
