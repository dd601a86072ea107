//! Contacts, other tables of names, and RDF in other vocabularies. Each row or subject becomes a card.

use serde_json::json;

use super::{in_format, read, read_named, refusal};
use crate::support::{Store, assert_has, sorted};

pub const GOOGLE: &str = "First Name,Middle Name,Last Name,Name Prefix,Nickname,File As,Organization Name,\
Organization Title,Birthday,Notes,Photo,Labels,E-mail 1 - Label,E-mail 1 - Value,Address 1 - Label,Address 1 - Formatted,\
Address 1 - Street,Address 1 - City,Relation 1 - Label,Relation 1 - Value
Ada,Marie,Voss,Dr,Addy,\"Voss, Ada\",Fernwick Labs,CTO,1990-04-02,Met at a fair.,https://example.org/a.jpg,\
* myContacts ::: Climbing,* Work,ada@fernwick.example ::: av@fernwick.example,Home,\"Storgata 1\nOslo\",Storgata 1,Oslo,\
Spouse,Bram Okonjo
,,,,,,Quillmere,,,,,* myContacts,,,Work,,,Tartu,,
";

pub const VCARDS: &str = "BEGIN:VCARD\r
VERSION:2.1\r
N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Brandvold;Zo=\r
=C3=AB;;;\r
TEL;CELL;PREF:+47 555 0101\r
PHOTO;ENCODING=BASE64;JPEG:/9j/\r
4AAQ\r
\r
NOTE;CHARSET=ISO-8859-1;QUOTED-PRINTABLE:Caf=E9 at nine.=0D=0ABring ø.\r
END:VCARD\r
BEGIN:VCARD\r
VERSION:3.0\r
FN:Voss\\, Ada\r
N:Voss;Ada;;;\r
ORG:Fernwick\\, Lund & Co;Research\r
item1.X-ABRELATEDNAMES:Bram Ok\r
 onjo\r
item1.X-ABLabel:_$!<Spouse>!$_\r
BDAY;X-APPLE-OMIT-YEAR=1604:1604-04-02\r
ADR;TYPE=WORK:;;Kai 2;Bergen;;;\r
CATEGORIES:a,b\r
END:VCARD\r
begin:vcard\r
version:4.0\r
kind:org\r
fn:Quillmere\r
tel;value=uri;type=\"voice,work\":tel:+372-555\r
end:vcard\r
";

const FOAF: &str = r#"@prefix foaf: <http://xmlns.com/foaf/0.1/> .
<#me> a foaf:Person ; foaf:name "Ada Voss" ; foaf:mbox <mailto:ada@fernwick.example> ;
    foaf:knows [ foaf:givenName "Bram" ; foaf:familyName "Okonjo" ] ; <urn:example:shoeSize> 38 .
"#;

#[test]
fn googles_and_outlooks_columns_get_plain_names() {
    let google = read(GOOGLE);
    let ada = "# Ada Marie Voss\n- Type: person\n- Aliases: Ada Voss\n- Honorific: Dr\n- Nickname: Addy\n\
        - Company: Fernwick Labs\n- Title: CTO\n- Birthday: 1990-04-02\n- Email: ada@fernwick.example (work)\n\
        - Email: av@fernwick.example (work)\n- Address: Storgata 1, Oslo (home)\n- City: Oslo\n- Spouse: Bram Okonjo\n\n\
        Met at a fair.";
    assert_eq!(google.texts(), [ada, "# Quillmere\n- Type: organization\n- Address: Tartu (work)"]);
    assert_eq!(google.rows[0]["tags"], json!(["Climbing"]));

    let card = ["# Ada Voss\n- Type: person\n- Company: Fernwick Labs\n- Email: ada@fernwick.example"];
    for table in [
        "Name,Given Name,Family Name,Group Membership,Organization 1 - Type,Organization 1 - Name,E-mail 1 - Value\n\
        Ada Voss,Ada,Voss,* myContacts,unknown,Fernwick Labs,ada@fernwick.example",
        "Title,First Name,Last Name,Company,Birthday,E-mail Address,E-mail Type,Gender,Priority,Private\n\
        ,Ada,Voss,Fernwick Labs,0/0/00,ada@fernwick.example,SMTP,Unspecified,Normal,False",
        "```\nName,Company,Email\nAda Voss,Fernwick Labs,ada@fernwick.example\n```",
        "My contacts\n\nname;surname;Company;E-mail\nAda;Voss;Fernwick Labs;ada@fernwick.example",
    ] {
        assert_eq!(read(table).texts(), card, "{table}");
    }
}

#[test]
fn only_a_home_address_says_where_someone_lives() {
    let table = "Name,Home City,Home Street,Business City,Business Country/Region,Web Page\nAda,Oslo,Kai 2,Tartu,Estonia,a.example/~ada";
    let card = "# Ada\n- Address: Kai 2, Oslo (home)\n- City: Oslo\n- Address: Tartu, Estonia (business)\n- Website: a.example/~ada";
    assert_eq!(read(table).texts(), [card]);
}

#[test]
fn any_table_of_names_is_read_and_its_cells_stay_text() {
    let table = read_named("a.csv", "Project,Owner,Port,Title\nKite,Ada Voss,<b>81,Mr\n,Bo,82,\n");
    assert_eq!(
        table.texts(),
        ["# Kite\n- Type: project\n- Owner: Ada Voss\n- Port: \\<b>81\n- Honorific: Mr"]
    );
    assert_has(&table.errors[0], &["line 3", "no name"]);
    // A column of texts goes first, and a sentence is no header.
    assert_eq!(read("name,text\nAda,Tea.\n").texts(), ["Tea."]);
    assert_eq!(read("Name, rank and number\nare all that he gave.\n").texts().len(), 1);
}

#[test]
fn every_version_of_vcard_gives_a_card() {
    let cards = read(VCARDS);
    let expected = [
        "# Zoë Brandvold\n- Type: person\n- Phone: +47 555 0101 (cell)\n\nCafé at nine.\nBring ø.",
        "# Ada Voss\n- Type: person\n- Company: Fernwick, Lund & Co\n- Department: Research\n- Spouse: Bram Okonjo\n\
        - Birthday: 2 April\n- Address: Kai 2, Bergen (work)",
        "# Quillmere\n- Type: organization\n- Phone: +372-555 (work)",
    ];
    assert_eq!(cards.texts(), expected);
    assert_eq!(read(VCARDS.replace("=\r", "= \r")), cards);
    assert_eq!(cards.rows[1]["tags"], json!(["a", "b"]));
    let cut = read(VCARDS.replacen("END:VCARD\r\n", "", 1));
    assert_eq!((cut.texts().len(), cut.places()), (2, vec!["line 1"]));
    assert_has(&refusal("Ada", in_format("vcf")), &["BEGIN:VCARD"]);
}

#[test]
fn foaf_and_schema_org_give_the_same_cards_in_any_syntax() {
    let xml = r#"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://xmlns.com/foaf/0.1/">
        <Person rdf:ID="me"><shoeSize xmlns="urn:example:">38</shoeSize><name>Ada Voss</name>
        <mbox rdf:resource="mailto:ada@fernwick.example"/><knows rdf:parseType="Resource">
        <givenName>Bram</givenName><familyName>Okonjo</familyName></knows></Person></rdf:RDF>"#;
    let mut ada = json!({
        "name": "Ada Voss", "@context": "https://schema.org", "@type": "Person", "email": "ada@fernwick.example",
        "knows": {"givenName": "Bram", "familyName": "Okonjo"}, "shoeSize": 38,
    });
    let expected = [
        "# Ada Voss\n- Type: person\n- Email: ada@fernwick.example\n- Knows: [[Bram Okonjo]]\n- Shoe size: 38",
        "# Bram Okonjo\n- Type: person",
    ];
    for text in [FOAF, xml, &ada.to_string()] {
        assert_eq!(sorted(read(text).texts()), expected, "{text}");
    }
    ada["address"] = json!({"@type": "PostalAddress", "addressLocality": "Oslo"});
    ada["birthPlace"] = json!({"address": {"addressLocality": "Bergen"}});
    ada["worksFor"] = json!({"@type": "Role", "worksFor": {"name": "Quillmere"}, "endDate": "2020"});
    let cards = read(ada.to_string()).texts().concat();
    assert_has(
        &cards,
        &["- Address locality: Oslo", "- Birth place: Bergen", "- Former works for: [[Quillmere]]"],
    );
}

#[test]
fn cards_state_facts_and_are_stored_once() {
    let store = Store::basic();
    let files =
        [("a.csv", GOOGLE), ("a.vcf", VCARDS), ("a.ttl", FOAF)].map(|(name, text)| store.file(name, text));
    let import = || store.json(&["import", &files[0], &files[1], &files[2]]);
    assert_eq!((&import()["imported"], &import()["skipped"]), (&json!(7), &json!(7)));

    let table = store.file("b.csv", "Navn;Firma;Intern\nTova Lindqvist;Lund Marine;x17\n");
    assert_has(&store.error(1, &["import", &table]), &["--map"]);
    assert_has(
        &store.error(1, &["import", &table, "--map", "Navn=name,Firm=company"]),
        &["\"Firm\"", "Firma"],
    );
    store.json(&["import", &table, "--map", "navn=name,Firma=employer", "--map", "Intern="]);
    assert!(store.contents(&[]).contains(&"# Tova Lindqvist\n- Employer: Lund Marine".to_owned()));
    let facts = [
        "Tova Lindqvist works_for Lund Marine",
        "Voss works_as CTO",
        "Voss lives_in Oslo",
        "Voss born_on 1990-04-02",
        "Voss knows Bram Okonjo",
        "Voss shoe_size 38",
        "Zoë Brandvold phone +47 555 0101",
    ];
    assert_has(&store.facts(&["--all"]).join("\n"), &facts);
}
