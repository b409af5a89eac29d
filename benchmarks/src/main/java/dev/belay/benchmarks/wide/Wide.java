package dev.belay.benchmarks.wide;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs each case in a JVM of its own. A case prints its rows, and throws if any result is wrong. */
public final class Wide {
    /** Each case has the name by which it is asked for, in capitals. */
    enum Case {
        CALLS(Calls::run),
        STYLES(Turns::inEachStyle),
        CONVERSATION(Turns::inALongConversation),
        TOOLS(ManyTools::run),
        ERRORS(scratch -> ErrorBodies.run()),
        RECOVERY(Recovering::run),
        ACCEPTED(Accepted::run),
        LEDGER(LargeLedger::run),
        WAITING(Waiting::run),
        TOKENS(TokenCount::run),
        SOAK(Soak::run);

        private interface Body {
            void run(Path scratch) throws Exception;
        }

        @SuppressWarnings("ImmutableEnumChecker") // A reference to a static method.
        private final Body body;

        Case(Body body) {
            this.body = body;
        }

        /** The others have tables of their own, and run only when they are named. */
        boolean isInTheTable() {
            return this != TOKENS && this != SOAK;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }

        /** Takes a case's name, and a directory for its files. */
        public static void main(String[] arguments) throws Exception {
            valueOf(arguments[0]).body.run(Path.of(arguments[1]));
            // LangChain4j's pool would keep the JVM for a minute.
            System.exit(0);
        }
    }

    private Wide() {}

    /** Takes a directory for files, and then the names of cases, if not all are wanted. */
    public static void main(String[] arguments) throws Exception {
        Path scratch = Path.of(arguments[0]);
        List<String> names = List.of(arguments).subList(1, arguments.length);
        List<Case> cases = Stream.of(Case.values())
                .filter(each -> names.isEmpty() ? each.isInTheTable() : names.contains(each.toString()))
                .toList();
        if (cases.size() < Set.copyOf(names).size()) {
            System.err.println("Usage: benchmarks/wide [case...], where the cases are " + List.of(Case.values()));
            System.exit(2);
        }
        if (cases.get(0).isInTheTable()) {
            System.out.println(Table.HEADING);
        }
        String secondJdk = System.getenv("SECOND_JDK");
        for (Case each : cases) {
            run(each, Jvm.HOME, scratch);
            if (each == Case.WAITING && secondJdk != null) {
                run(each, secondJdk, scratch);
            }
        }
    }

    private static void run(Case each, String jdk, Path scratch) throws IOException, InterruptedException {
        Path directory = Files.createTempDirectory(scratch, each.toString());
        ProcessBuilder jvm = Jvm.command(jdk, Case.class, List.of(each.name(), directory.toString()));
        if (each == Case.SOAK) {
            // Idle threads hold Jackson's buffers softly, and those would hide a small leak.
            jvm.command().add(1, "-XX:SoftRefLRUPolicyMSPerMB=0");
        }
        expect("exit code 0", "exit code " + jvm.inheritIO().start().waitFor());
    }

    /** Throws unless a result is right, so that no case can be quick by doing nothing. */
    static void expect(Object expected, @Nullable Object actual) {
        if (!expected.equals(actual)) {
            throw new IllegalStateException("Expected " + expected + ", but got " + actual);
        }
    }
}
