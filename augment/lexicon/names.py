"""Common names whose kind is beyond doubt. One that is often of two kinds, such as Georgia, is left out."""


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.replace("_", " ") for name in text.split())


MEN = _names(
    """
    Aaron Abraham Adam Adrian Ahmed Alan Albert Alberto Alexander Alfred Ali Allen Andre Andrew Andy Anthony
    Antonio Arnold Arthur Barack Barry Ben Benjamin Bernard Bill Billy Bob Bobby Brad Bradley Brandon Brian
    Bruce Bruno Bryan Carl Carlos Charles Charlie Chris Christopher Chuck Clarence Colin Craig Dan Daniel
    Danny Darren Dave David Dennis Derek Diego Donald Doug Douglas Duncan Dylan Eddie Edgar Edmund Edward
    Edwin Eric Ernest Ethan Eugene Felix Fernando Francesco Francis Frank Fred Frederick Friedrich Gabriel
    Gary Geoffrey George Gerald Gerard Giovanni Glenn Gordon Graham Greg Gregory Hans Harold Harry Harvey
    Hassan Heinrich Henri Henry Herbert Howard Hugh Hugo Ian Isaac Ivan Ivo Jack Jacob Jacques Jake James
    Jason Jeff Jeffrey Jeremy Jerry Jesse Jim Jimmy Joe Joel Johann John Johnny Jon Jonathan Jorge Jose Joseph
    Josh Joshua Juan Julian Justin Karl Keith Ken Kenji Kenneth Kenny Kevin Kurt Kyle Larry Lawrence Leo Leon
    Leonard Liam Louis Lucas Ludwig Luis Luke Malcolm Manuel Marco Marcus Mario Mark Martin Marvin Mateo Matt
    Matthew Maurice Michael Miguel Mike Mohammed Nathan Neil Nicholas Nick Nicolas Nigel Noah Norman Oliver
    Omar Otto Owen Pablo Patrick Paul Pedro Pete Peter Phil Philip Pierre Rafael Raj Ralph Randy Raymond
    Ricardo Richard Rick Ricky Rob Robert Roberto Rodney Roger Ron Ronald Roy Russell Ryan Samuel Scott Sean
    Sebastian Sergei Seth Shane Simon Stanley Stephen Steve Steven Stuart Tariq Ted Theodore Thomas Tim
    Timothy Tobias Todd Tom Tommy Tony Travis Trevor Tyler Victor Vincent Vladimir Walter Warren Wayne
    Wilhelm William Willie Wolfgang Zachary
    """
)
WOMEN = _names(
    """
    Abigail Agnes Alice Alicia Alison Amanda Amara Amelia Amy Angela Angie Anita Ann Anna Anne Annie Audrey
    Barbara Beatrice Becky Bella Beth Betty Bonnie Brenda Bridget Carla Carmen Carol Caroline Carolyn Carrie
    Catherine Cathy Cheryl Christina Christine Cindy Claire Clara Claudia Cynthia Deborah Debbie Denise Diana
    Diane Donna Doris Dorothy Edith Elaine Eleanor Elena Elizabeth Ella Ellen Emily Emma Erica Erin Esther Eva
    Evelyn Fatima Fiona Frances Gloria Hannah Heather Heidi Helen Helena Hillary Holly Ingrid Irene Isabel
    Isabella Jacqueline Jane Janet Janice Jennifer Jenny Jessica Jill Joan Joanna Josephine Joyce Judith
    Judy Julia Julie Karen Kate Katherine Kathleen Kathryn Kathy Katie Kim Kimberly Kristen Laura Lauren Lena
    Lily Linda Lisa Liz Liza Lois Louise Lucy Lydia Maggie Margaret Maria Marie Marilyn Martha Mary Megan
    Melanie Melissa Michelle Miranda Molly Mona Monica Nadia Nancy Naomi Natalie Natasha Nicole Nina Nora
    Olga Olivia Pamela Patricia Paula Peggy Priya Rachel Rebecca Rita Rosa Ruth Sally Samantha Sandra Sara
    Sarah Sharon Sheila Shirley Sonia Sophia Sophie Stella Stephanie Susan Suzanne Sylvia Teresa Theresa Tina
    Valerie Vanessa Vera Veronica Vivian Wendy Yuki Zoe
    """
)
# These are everyday words too, so a name is recognised by them but never given one.
WORDLIKE_SURNAMES = frozenset(_names("Smith Brown Baker Carter Cooper Walker Turner Parker Lee Mason Potter"))
# These stand in where the data has too few.
SURNAMES = _names(
    """
    Okafor Lindqvist Moreau Varga Nair Zielinski Brennan Tanaka Haddad Petrov Alvarez Whitfield Sorensen Mbeki
    Castellano Novak Fitzgerald Rahman Osborne Iverson Delgado Hartmann Sinclair Yamada Abbott Ellison Pereira
    """
)

# A place stands only for another of its row, so that "which Asian country" and "Lyon, France" stay true.
COUNTRIES_AND_STATES = [
    _names(row)
    for row in """
    France Germany Italy Spain Portugal Belgium Austria Switzerland Sweden Norway Denmark Finland Poland \
    Hungary Romania Bulgaria Greece Croatia Serbia Ukraine Iceland Estonia Latvia Lithuania Slovakia
    China Japan India Indonesia Thailand Vietnam Malaysia Pakistan Bangladesh Nepal Mongolia Cambodia \
    Sri_Lanka South_Korea Afghanistan Kazakhstan
    Iran Iraq Syria Lebanon Yemen Kuwait Qatar Oman Bahrain Saudi_Arabia
    Nigeria Kenya Ghana Ethiopia Tanzania Uganda Senegal Morocco Algeria Tunisia Libya Egypt Zimbabwe Zambia \
    Angola Rwanda Somalia Sudan Namibia South_Africa
    Brazil Argentina Chile Peru Colombia Venezuela Ecuador Bolivia Uruguay Paraguay
    Mexico Cuba Haiti Jamaica Guatemala Honduras Nicaragua Panama Costa_Rica
    Alabama Alaska Arizona Arkansas California Colorado Connecticut Delaware Florida Hawaii Idaho Illinois \
    Indiana Iowa Kansas Kentucky Louisiana Maine Maryland Massachusetts Michigan Minnesota Mississippi \
    Missouri Montana Nebraska Nevada New_Hampshire New_Jersey New_Mexico North_Carolina North_Dakota Ohio \
    Oklahoma Oregon Pennsylvania Rhode_Island South_Carolina South_Dakota Tennessee Texas Utah Vermont \
    Virginia West_Virginia Wisconsin Wyoming
    Ontario Quebec Alberta Manitoba Saskatchewan British_Columbia Nova_Scotia
    """.strip().splitlines()
]
CITIES = [
    _names(row)
    for row in """
    Chicago Boston Seattle Denver Atlanta Miami Dallas Houston Detroit Philadelphia Baltimore Pittsburgh \
    Nashville Memphis Portland Minneapolis Cincinnati Milwaukee Sacramento Los_Angeles San_Francisco \
    San_Diego Las_Vegas New_Orleans New_York_City
    London Manchester Birmingham Liverpool Leeds Bristol Sheffield Nottingham Southampton Plymouth Dover
    Edinburgh Glasgow Aberdeen Dundee
    Paris Lyon Marseille Toulouse Bordeaux Nantes Strasbourg
    Berlin Munich Hamburg Frankfurt Cologne Stuttgart Dresden Leipzig
    Rome Milan Naples Turin Venice Genoa Bologna
    Madrid Barcelona Seville Valencia Bilbao
    Vienna Prague Warsaw Budapest Lisbon Amsterdam Brussels Copenhagen Stockholm Oslo Helsinki Athens Dublin
    Geneva Zurich Basel Lausanne
    Bergen Trondheim Stavanger
    Moscow Novosibirsk Kazan Vladivostok
    Beijing Shanghai Guangzhou Shenzhen Nanjing Chengdu Wuhan
    Tokyo Osaka Kyoto Nagoya Yokohama Sapporo
    Mumbai Kolkata Chennai Bangalore Hyderabad Jaipur New_Delhi
    Bangkok Jakarta Manila Seoul Hanoi Kuala_Lumpur
    Baghdad Tehran Damascus Beirut Riyadh Amman
    Cairo Nairobi Accra Dakar Kampala Harare
    Toronto Vancouver Montreal Ottawa Calgary Winnipeg
    Sydney Melbourne Brisbane Perth Canberra
    """.strip().splitlines()
]
# Other words for a place or its people, where they do not begin as its name does.
OTHER_WORDS = {
    name: tuple(words.lower().split("/"))
    for name, _, words in (
        entry.partition(">")
        for entry in _names(
            """
            France>French Spain>Spanish/Spaniard Switzerland>Swiss Denmark>Danish/Dane Finland>Finn
            Poland>Polish/Pole Thailand>Thai/Siam China>Sino/PRC Iran>Persia Germany>Nazi/Reich Serbia>Serb
            Los_Angeles>LA/L.A./Hollywood New_York_City>NYC/Manhattan San_Francisco>SF Philadelphia>Philly
            Mumbai>Bombay Kolkata>Calcutta Chennai>Madras Beijing>Peking Naples>Neapolitan Moscow>Muscov
            Venice>Venetian Rome>Roman Sri_Lanka>Ceylon
            """
        )
    )
}
