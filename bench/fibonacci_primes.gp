\\ The fibonacci-primes search as a PARI/GP loop, to time beside divvy: gp -q bench/fibonacci_primes.gp
\\ Like divvy, it skips the composite indices.
default(nbthreads, 1);
began = getwalltime();
found = [n | n <- [0..9999], (n == 4 || isprime(n)) && ispseudoprime(fibonacci(n))];
printf("%d indices in %.2f s\n", #found, (getwalltime() - began) / 1000.);
quit
