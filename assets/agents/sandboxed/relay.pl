# Joins a program in the sandbox to one of the harness's unix sockets. It is Perl with no modules,
# which every Debian and Ubuntu image has, whatever else the image lacks.
#
#   relay.pl stdio SOCKET                     joins stdin and stdout to SOCKET
#   relay.pl listen SOCKET PORT COMMAND...    joins 127.0.0.1:PORT to SOCKET, and becomes COMMAND

my ($AF_UNIX, $AF_INET, $SOCK_STREAM, $SHUT_WR) = (1, 2, 1, 1);
my ($mode, $path, $port, @command) = @ARGV;

sub reach {
  socket(my $socket, $AF_UNIX, $SOCK_STREAM, 0) or die "relay: no socket: $!\n";
  connect($socket, pack('S Z108', $AF_UNIX, $path)) or die "relay: $path cannot be reached: $!\n";
  return $socket;
}

sub copy {
  my ($from, $to) = @_;
  while (sysread($from, my $chunk, 65536)) {
    while (length $chunk) {
      my $written = syswrite($to, $chunk) or return;
      substr($chunk, 0, $written, '');
    }
  }
}

# Each direction has a process of its own, so that neither waits for the other.
sub relay {
  my ($input, $output) = @_;
  $SIG{PIPE} = 'IGNORE';
  my $socket = reach();
  my $sender = fork() // die "relay: no process: $!\n";
  if ($sender == 0) {
    copy($input, $socket);
    shutdown($socket, $SHUT_WR);
    exit;
  }
  copy($socket, $output);
  kill 'KILL', $sender;
  exit;
}

relay(\*STDIN, \*STDOUT) if $mode eq 'stdio';

close(reach());
socket(my $listener, $AF_INET, $SOCK_STREAM, 0) or die "relay: no socket: $!\n";
bind($listener, pack('S n C4 x8', $AF_INET, $port, 127, 0, 0, 1)) or die "relay: port $port: $!\n";
listen($listener, 128) or die "relay: port $port: $!\n";

# The port is open before the command starts, and the listener ends with the command's other processes.
if (fork() // die "relay: no process: $!\n") {
  exec { $command[0] } @command or die "relay: $command[0]: $!\n";
}
$SIG{CHLD} = 'IGNORE';
while (1) {
  accept(my $client, $listener) or next;
  my $child = fork();
  relay($client, $client) if defined $child && $child == 0;
}
