\\ The plain PARI/GP loop that the CPU scan is compared with: 10^^10 + 23 modulo primes from 10^9.
\\     gp -q bench/tower.gp
tower(h, m) = {
  if (m == 1, return(0));
  if (h == 2, return(10^10 % m));
  my(phi = eulerphi(m));
  lift(Mod(10, m)^(tower(h - 1, phi) + phi));
}
{
  my(count = 0, began = getwalltime());
  forprime(p = 10^9, 10^9 + 10^7, count++; if ((tower(10, p) + 23) % p == 0, print(p)));
  printf("%d primes/s\n", count * 1000 \ (getwalltime() - began));
}
quit
