package dev.belay.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code belay} command. It is public for the launcher alone, and ends the JVM with its exit code. */
@Command(
        name = "belay",
        description = "Shows and settles the operations in a Belay ledger.",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        sortOptions = false,
        subcommands = {
            ListCommand.class,
            ShowCommand.class,
            ActionCommand.Approve.class,
            ActionCommand.Decline.class,
            ActionCommand.Resolve.class,
            ActionCommand.Retry.class,
            ActionCommand.Reconcile.class,
            ActionCommand.Withdraw.class,
            StatsCommand.class,
            PurgeCommand.class,
            EraseCommand.class,
            SchemaCommand.class,
            ConsoleCommand.class,
            HelpCommand.class
        },
        versionProvider = Main.Version.class,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:Done, or recorded for a worker to carry out.",
            "1:Refused, and nothing was recorded.",
            "2:The command line is wrong.",
            "3:The ledger has no such operation.",
            "4:The ledger cannot be opened, read or written.",
            "5:Erased in part: open operations keep their data.",
            "70:Anything else went wrong."
        })
public final class Main {
    @Mixin
    final LedgerAccess ledger;

    final Terminal out;
    final Terminal err;

    private Main(Map<String, String> environment, Terminal out, Terminal err) {
        ledger = new LedgerAccess(environment);
        this.out = out;
        this.err = err;
    }

    public static void main(String[] args) {
        // Not System.out, which hides a closed pipe, and turns what its charset lacks into question marks.
        PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), false, StandardCharsets.UTF_8);
        PrintWriter err = new PrintWriter(new FileOutputStream(FileDescriptor.err), false, StandardCharsets.UTF_8);
        System.exit(run(args, System.getenv(), out, err));
    }

    static int run(String[] args, Map<String, String> environment, PrintWriter out, PrintWriter err) {
        Main main = new Main(environment, new Terminal(out), new Terminal(err));
        Redactor redactor = new Redactor(args, environment);
        try {
            return new CommandLine(main)
                    .setOut(out)
                    .setErr(err)
                    .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                    // A name or a reason may begin with @.
                    .setExpandAtFiles(false)
                    .registerConverter(Duration.class, Conversions::duration)
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .setParameterExceptionHandler((error, all) -> main.misused(error, redactor))
                    .setExecutionExceptionHandler((error, command, parsed) -> main.failed(error, redactor))
                    .execute(args);
        } finally {
            out.flush();
            err.flush();
        }
    }

    private int misused(ParameterException error, Redactor redactor) {
        CommandLine command = error.getCommandLine();
        err.line("belay: " + redactor.clean(String.valueOf(error.getMessage())));
        UnmatchedArgumentException.printSuggestions(error, command.getErr());
        if (command.getParent() == null) {
            err.line("The commands are "
                    + String.join(", ", command.getSubcommands().keySet()) + ".");
        }
        err.line("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return Stop.USAGE;
    }

    private int failed(Exception error, Redactor redactor) {
        Stop stop = Stop.from(error);
        err.line("belay: " + redactor.clean(String.valueOf(stop.getMessage())));
        return stop.exitCode;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"belay " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
